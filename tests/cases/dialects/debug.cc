#include <glog/logging.h>

#include <cstdio>

void t_runs_only_in_debug(int k) { int calls = 0; DCHECK(++calls && k); std::printf("%d", calls); }
void t_keeps_its_else(int k) {
  if (k < 2)
    DCHECK_EQ(k, 1) << "low";
  else
    std::printf("else");
}
void t_two_on_a_line(int k) { DCHECK_GT(k, 0); DCHECK_LT(k, 3); }
void t_in_a_loop(int k) { for (int i = 0; i < k; ++i) DCHECK_LT(i, 2); }
void t_after_a_comment(int k) {
  if (k)  // only then
    DCHECK_NE(k, 2);  // and not two
}
