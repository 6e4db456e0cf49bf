#include <glog/logging.h>

#include <cerrno>

// says: low
void t_log_assert(int k) { LOG_ASSERT(k > 1) << "low"; }
// says: cannot open it: No such file or directory [2]
void t_plog(int k) { errno = ENOENT; if (k == 1) PLOG(FATAL) << "cannot open it"; }
// says: cannot open it: No such file or directory [2]
void t_plog_if(int k) { errno = ENOENT; PLOG_IF(FATAL, k > 1) << "cannot open it"; }
// left
void t_dfatal(int k) { LOG_IF(DFATAL, k > 1) << "high"; }
