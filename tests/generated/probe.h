// Every generated case includes this header.
#pragma once

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cmath>
#include <cstdint>
#include <functional>
#include <future>
#include <iomanip>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

using Text = const char*;
using Address = int*;

// Each case runs once for each k from 0 to 3.
extern int k;
// A failed check must not leave this locked.
extern std::mutex gate;
// This records a side effect.
void Note(const char* what, long value = 0);
