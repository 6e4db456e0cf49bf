// A call may change something through a member that is a function, or through what a parameter points to.
#include <glog/logging.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

struct Hooks { std::function<std::string()> next; std::function<const char*()> name; std::function<int()> id; };
Hooks Make(int k) {
  auto n = std::make_shared<int>(k);
  return {[n] { puts("next"); return "v" + std::to_string((*n)++); }, [n] { puts("name"); return (*n)++ ? "b" : "a"; },
          [n] { puts("id"); return (*n)++; }};
}
void t_string(int k) { Hooks hooks = Make(k); CHECK_EQ(hooks.next(), "v0"); }
void t_c_string(int k) { Hooks hooks = Make(k); CHECK_STREQ(hooks.name(), "a"); }
void t_order(int k) { Hooks hooks = Make(k); CHECK_LT(hooks.id(), hooks.id() + k * 2 - 2); }

struct Lexer { int at = 0; };
using Handle = Lexer*;
int Read(const char*& cursor);
int Take(std::shared_ptr<Lexer> lexer);
int Pull(Handle lexer);
// says: got 1 then 2
void t_cursor(int k) { const char* p = "12"; CHECK(k) << "got " << Read(p) << " then " << Read(p); }
// says: got 0 then 1
void t_shared(int k) { auto lexer = std::make_shared<Lexer>(); CHECK(k) << "got " << Take(lexer) << " then " << Take(lexer); }
// says: got 0 at 1
void t_handle(int k) { Lexer lexer; Handle handle = &lexer; CHECK(k) << "got " << Pull(handle) << " at " << handle->at; }

// As if they were defined in another unit.
#define DEFINE(head, ...) int head { return __VA_ARGS__; }
DEFINE(Read(const char*& cursor), *cursor++ - '0')
DEFINE(Take(std::shared_ptr<Lexer> lexer), lexer->at++)
DEFINE(Pull(Handle lexer), lexer->at++)
