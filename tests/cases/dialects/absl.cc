#include "absl/log/absl_check.h"
#include "absl/log/check.h"
#include "absl/log/log.h"

const char* Word(int k) { return k ? "relu" : nullptr; }

void t_check(int k) { CHECK(k); }
// says: 50% of 
void t_prefixed(int k) { ABSL_CHECK_LT(k, 2) << "50% of " << k; }
void t_quiet(int k) { QCHECK_EQ(k, 1); }
void t_strings(int k) { const char* word = Word(k); ABSL_CHECK_STREQ(word, "relu"); }
// says: no kind
void t_fatal(int k) { if (k == 3) LOG(FATAL) << "no kind " << k; }
void t_debug(int k) { ABSL_DCHECK_GT(k, 0); }
