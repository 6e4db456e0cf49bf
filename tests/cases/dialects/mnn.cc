#include <MNN/MNNDefine.h>

void t_semicolon(int k) { MNN_ASSERT(k == 1); }
void t_no_semicolon(int k) {
  MNN_ASSERT(k)
  MNN_ASSERT(k < 3)
  MNN_CHECK(k == 2, "goes on");
}
