#pragma once
#include "lib.h"
inline float Ratio() { return 1; }
