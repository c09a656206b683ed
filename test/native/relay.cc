// A library with the C interface of the Swift one. It hands each call to the test, on the socket $HOME/mac.sock, as
// one line of hex words, and returns what the test answers: see test/support/mac.js.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "../../native/interface/dory_mac.h"

static int32_t Relay(const char* name, dory_call* call) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  snprintf(address.sun_path, sizeof address.sun_path, "%s/mac.sock", getenv("HOME"));
  const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  FILE* test = fdopen(fd, "r");
  int32_t outcome = DORY_UNSUPPORTED;
  if (connect(fd, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) {
    FILE* line = fdopen(dup(fd), "w");
    fputs(name, line);
    for (const dory_bytes& given : call->given) {
      fputc(' ', line);
      for (size_t i = 0; i < given.size; i++) fprintf(line, "%02x", given.bytes[i]);
    }
    fputc('\n', line);
    fclose(line);
    if (fscanf(test, "%d %d;", &outcome, &call->code) == 2) call->size = fread(call->reply, 1, call->capacity, test);
  }
  fclose(test);
  return outcome;
}

#define RELAYED(name) \
  int32_t dory_##name(dory_call* call) { return Relay(#name, call); }

RELAYED(status)
RELAYED(create_signing_key)
RELAYED(create_agreement_key)
RELAYED(sign)
RELAYED(agree)
RELAYED(cancel)
RELAYED(keychain_read)
RELAYED(keychain_write)
RELAYED(keychain_delete)
