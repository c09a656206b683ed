#pragma once

#include <sys/types.h>

#include <optional>

namespace dory {

// The uid at the other end of a Unix socket, as the kernel recorded it on connect.
std::optional<uid_t> PeerUid(int fd);

}  // namespace dory
