#include <cassert>
#include <cstdio>

void t_plain(int k) { assert(k > 1); }
// says: k must not be zero
void t_text(int k) { assert(k && "k must not be zero"); }
void t_side_effect(int k) { int calls = 0; assert(++calls && k); std::printf("%d", calls); }
void t_keeps_its_else(int k) {
  if (k < 2)
    assert(k == 1);
  else
    std::printf("else");
}
void t_one_line_else(int k) { if (k < 2) assert(k); else std::printf("else"); }
void t_last_after_label(int k) { switch (k) { case 1: break; default: assert(k == 2); } }
// says: no such kind
void t_negated_text(int k) { if (k == 3) { assert(!"no such kind"); } }
