// A small stand-in with MNN's behaviour: MNN_ASSERT prints and asserts under DEBUG, and is nothing otherwise.
#pragma once
#include <cassert>
#include <cstdio>
#define MNN_ERROR(...) std::fprintf(stderr, __VA_ARGS__)
#define MNN_CHECK(passed, text) if (!(passed)) { std::printf("%s", text); }
#ifdef DEBUG
#define MNN_ASSERT(x) { bool passed = static_cast<bool>(x); if (!passed) MNN_ERROR("failed\n"); assert(passed); }
#else
#define MNN_ASSERT(x)
#endif
