// Declares what macOS adds to <unistd.h>, as getpeereid(3) gives it.
#include_next <unistd.h>

extern "C" int getpeereid(int s, uid_t* euid, gid_t* egid);
