// Built with IR_ENFORCE defined as PADDLE_ENFORCE, since Paddle 3 no longer has it.
#include <cstdint>
#include <string>

#include "paddle/common/exception.h"
#include "paddle/phi/core/enforce.h"

// says: 100% of 0 in conv
void t_untyped(int k) { std::string op = "conv"; PADDLE_ENFORCE(k > 0, "100%% of %d in %s", k, op); }
// says: version 7, rate 0.33
void t_conversions(int k) { uint8_t version = 7; IR_ENFORCE(k != 2, "version %d, rate %.2f", version, 1.0 / 3); }
// says: no kind 3
void t_ir_throw(int k) { if (k == 3) IR_THROW("no kind %d", k); }
// says: 5% of 0.5 is low
void t_concatenated(int k) { PD_CHECK(k, "5% of ", 0.5, " is low"); }
void t_no_message(int k) { PD_CHECK(k < 2); }
// says: kind 1
void t_pd_throw(int k) { if (k == 1) PD_THROW("kind ", k); }
