#include "peer.h"

#include <sys/socket.h>
#include <unistd.h>

namespace dory {

std::optional<uid_t> PeerUid(int fd) {
#ifdef __APPLE__
  uid_t uid;
  gid_t gid;
  if (getpeereid(fd, &uid, &gid) != 0) return std::nullopt;
  return uid;
#else
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  return peer.uid;
#endif
}

}  // namespace dory
