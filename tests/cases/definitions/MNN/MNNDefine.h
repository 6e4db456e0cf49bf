// A small stand-in with MNN's behaviour: under DEBUG, MNN_ASSERT stores its argument in an int, prints and asserts.
#pragma once
#include <cassert>
#include <cstdio>
#define MNN_ERROR(...) std::fprintf(stderr, __VA_ARGS__)
#define MNN_CHECK(passed, text) if (!(passed)) { std::printf("%s", text); }
#ifdef DEBUG
#define MNN_ASSERT(x) { int passed = (x); if (!passed) MNN_ERROR("failed\n"); assert(passed); }
#else
#define MNN_ASSERT(x)
#endif
