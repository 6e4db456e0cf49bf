#include <fcntl.h>
#include <gflags/gflags.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdint>

DEFINE_string(input, "", "A path");
DECLARE_int32(rounds);
namespace tool {
DEFINE_bool(quiet, false, "No output");
DEFINE_uint64(limit, 0, "In bytes");
void f(int fd, char* data, struct stat* info) {
  KNOWN << FLAGS_input.size() << FLAGS_rounds << FLAGS_quiet << FLAGS_limit << read(fd, data, 1) << write(fd, data, 1) << close(fd)
        << fstat(fd, info) << open(data, 0) << lseek(fd, 0, 0) << fork() << INT_MAX << UINT64_MAX << SIZE_MAX;
}
}
