// Enums that one template prints.
#include <glog/logging.h>

#include <cstdint>
#include <type_traits>

namespace ir {
enum class Op { kAdd, kMul };
inline const char* Name(Op op) { return op == Op::kAdd ? "add0" : "mul0"; }
template <class E, std::enable_if_t<std::is_enum_v<E>, int> = 0>
std::ostream& operator<<(std::ostream& os, E e) { return os << Name(e); }
}
// says: mul0
void t_template_printer(int k) { ir::Op a = k ? ir::Op::kAdd : ir::Op::kMul, b = ir::Op::kAdd; CHECK_EQ(a, b); }
