// From these places an exception would be lost, or would do harm.
#include <glog/logging.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <memory>

#define STEP_BEGIN() try {
#define STEP_END() } catch (...) {}

static void Load(int k) { CHECK_GT(k, 0); }
static void LoadAll(int k) { Load(k); }

// left
void t_try_macro(int k) { STEP_BEGIN(); CHECK_GT(k, 0); STEP_END(); }
void t_after_try_macro(int k) { STEP_BEGIN(); STEP_END(); CHECK_GT(k, 0); }
// left
void t_caller(int k) { try { LoadAll(k); } catch (...) {} }
// left
void t_task(int k) { std::packaged_task<void()> task([k] { CHECK_GT(k, 0); }); task(); }
void t_task_that_is_read(int k) { auto done = std::async([k] { CHECK_GT(k, 0); }); done.get(); }
// left
void t_deleter(int k) { std::shared_ptr<int> p(&k, [](int* q) { CHECK_GT(*q, 0); }); }
void t_child(int k) {
  if (fork() == 0) { CHECK_GT(k, 0); _exit(0); }
  int status;
  wait(&status);
  CHECK(WIFEXITED(status));
}
