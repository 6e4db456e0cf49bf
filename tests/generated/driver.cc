// This runs every case for every k, each in a forked process, and prints what each run did.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "probe.h"

extern void (*const cases[])();
int k;
std::mutex gate;

void Note(const char* what, long value) {
  // glog's abort ran no destructors, so those that an exception runs are no difference.
  if (!std::uncaught_exceptions()) dprintf(1, "\2%s %ld\3", what, value);
}

static int Run(void (*test)()) {
  alarm(5);
  try {
    test();
    return 0;
  } catch (const TARGET_ERROR& error) {
    dprintf(1, "%s", error.what());
    return gate.try_lock() ? 70 : 71;
  }
}

int main() {
  dup2(1, 2);
  FLAGS_logtostderr = true;
  FLAGS_log_prefix = false;
  google::InitGoogleLogging("case");
  google::InstallFailureFunction([]() __attribute__((noreturn)) { _exit(70); });
  try {
    throw 0;  // The first exception is slow, and the children can share its work.
  } catch (int) {
  }
  for (auto test = cases; *test; ++test) {
    for (k = 0; k < 4; ++k) {
      if (!fork()) _exit(Run(*test));
      int status = 0;
      wait(&status);
      dprintf(1, "\4%d\5", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    }
  }
}
