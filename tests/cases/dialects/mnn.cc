#include <MNN/MNNDefine.h>

void t_semicolon(int k) { MNN_ASSERT(k == 1); }
void t_no_semicolon(int k) {
  MNN_ASSERT(k)
  MNN_ASSERT(k < 3)
  MNN_CHECK(k == 2, "goes on");
}
void t_fraction(int k) { MNN_ASSERT(k / 2.0); }
void t_high_bits(int k) { long long wide = (1LL << 32) + k; MNN_ASSERT(wide); }
