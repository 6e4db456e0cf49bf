#include <cinttypes>
#include <string>
#include <vector>

#include "tensorrt_llm/common/assert.h"

bool DebugConfig::isCheckDebugEnabled() { return DEBUG_CHECKS; }
enum class Mode { kFast = 4 };

void t_plain(int k) { TLLM_CHECK(k & 2); }
// says: 3 items, 0.33, 100%, ff, x, 00042
void t_conversions(int k) {
  std::vector<int> items(3);
  TLLM_CHECK_WITH_INFO(k, "%zu items, %.2f, 100%%, %x, %c, %05lld", items.size(), 1.0 / 3, 255, 'x', 42LL);
}
// says: count 1099511627776 is high
void t_width_macro(int k) { TLLM_CHECK_WITH_INFO(k, "count %" PRId64 " is high", int64_t{1} << 40); }
// says: failed: 5% short
void t_string(int k) { TLLM_CHECK_WITH_INFO(k, "failed: " + std::string("5% short")); }
// says: mode 4
void t_scoped_enum(int k) { Mode mode = Mode::kFast; TLLM_CHECK_WITH_INFO(k, "mode %d", mode); }
// says: no kernel for 2
void t_throw(int k) { if (k == 2) TLLM_THROW("no kernel for %d", k); }
void t_debug(int k) { if (k < 3) TLLM_CHECK_DEBUG(k); else std::printf("else"); }
void t_debug_with_info(int k) { TLLM_CHECK_DEBUG_WITH_INFO(k < 2, "got %d", k); }
