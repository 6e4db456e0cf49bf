// A rewrite that declares a local, or splits a statement, keeps lifetimes, order, names and jumps.
#include <glog/logging.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <sstream>
#include <string>

struct Loud { int n; ~Loud() { std::printf("~"); } bool operator==(int other) const { return n == other; } };
std::ostream& operator<<(std::ostream& out, const Loud& loud) { return out << loud.n; }
struct Source { int k; Loud loud() const { std::printf("L"); return {k}; } int next() { std::printf("N"); return k++; } };
template <class T> void Lifetime(const T& source) { CHECK_EQ(source.loud(), 1); std::printf("after"); }
template <class T> void Twice(T& source) { CHECK_LT(source.next(), 3); CHECK_LT(source.next(), 3); }
template <class T> void Cases(T& source, int k) {
  switch (k) {
    case 0:
      CHECK_EQ(source.next(), 1);
      break;
    default:
      if (k > 2) CHECK_EQ(source.next(), 0); else std::printf("else");
  }
}
void t_lifetime(int k) { Lifetime(Source{k}); CHECK(k); }
void t_twice(int k) { Source source{k}; Twice(source); }
void t_cases(int k) { Source source{k}; Cases(source, k); }
void t_status(int k) {
  CHECK_EQ(access(k ? "/" : "/no/such/file", F_OK), EXIT_SUCCESS);
  CHECK_EQ(access("/", F_OK), EXIT_SUCCESS);
}
void t_status_is_taken(int k) {
  CHECK_EQ(access(k ? "/" : "/no/such/file", F_OK), EXIT_SUCCESS);
  int status = k;
  std::printf("%d", status);
}
void t_jump(int k) {
  if (k == 1) goto done;
  CHECK_EQ(access(k ? "/" : "/no/such/file", F_OK), EXIT_SUCCESS);
done:
  std::printf("done");
}

struct Node { int value = 7; int Get(int) { return value; } };
Node the_node;
Node* Find(int k) { std::printf("F"); return k % 2 ? &the_node : nullptr; }
Node* First() { return Find(1); }
Node* Either(Node* p) { return CHECK_NOTNULL(p); }
void t_assigned(int k) { Node *p = Find(k), *member; member = CHECK_NOTNULL(p); std::printf("%d", member->value); }
void t_assigned_call(int k) { Node* member; member = CHECK_NOTNULL(Find(k)); std::printf("%d", member->value); }
void t_called_on_result(int k) { CHECK_NOTNULL(First())->Get(k); CHECK(k); }
void t_declared(int k) { Node* node = CHECK_NOTNULL(Find(k)); std::printf("%d", node->value); }
void t_dereferenced(int k) { Node* p = Find(k); Node& node = *CHECK_NOTNULL(p); std::printf("%d", node.value); }
void t_called(int k) { Node* p = Find(k); CHECK_NOTNULL(p)->Get(std::printf("A")); }
void t_returned(int k) { Either(Find(k)); }
void t_unbraced(int k) { Node *p = Find(k), *q = nullptr; if (k > 1) q = CHECK_NOTNULL(p); else std::printf("%d", !q); }
void t_moved(int k) {
  auto owner = k ? std::make_unique<Node>() : nullptr;
  std::unique_ptr<Node> member;
  member = CHECK_NOTNULL(std::move(owner));
  std::printf("%d%d", member->value, !owner);
}
// left
void t_static(int k) { for (Node* p : {Find(k), Find(0)}) { static Node* first = CHECK_NOTNULL(p); (void)first; } }
// left
void t_conditional(int k) { Node* p = Find(k); Node* q = k > 1 ? CHECK_NOTNULL(p) : nullptr; (void)q; }

#define NO_GPU LOG(FATAL) << "There is no GPU in this build."
#define POSITIVE(n) CHECK_GT(n, 0)
#define ALSO_POSITIVE(n) POSITIVE(n)
#define APPENDED(n) CHECK(n)
void t_closed(int k) { if (k > 1) NO_GPU; else std::printf("else"); }
void t_closed_twice(int k) { if (k < 2) ALSO_POSITIVE(k); else std::printf("else"); }
// left
void t_appended(int k) { APPENDED(k) << "more"; }

void t_stream(int k) { std::istringstream in(k ? "7" : "x"); int n; in >> n; CHECK(in); std::string line; CHECK(!std::getline(in, line)); }
void t_function(int k) { std::function<void()> hook; if (k) hook = [] {}; CHECK(hook); }
void t_optional(int k) { std::optional<int> maybe; if (k > 1) maybe = 0; CHECK(maybe); CHECK(!maybe); }
