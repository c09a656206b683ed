// All that the Swift library offers. It passes Apple's codes on unread: src/platform/mac.ts decides what they mean.
// Every function may block, and any thread may call it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// What a function returns.
enum {
  DORY_DONE = 0,
  DORY_AUTHENTICATION_ERROR = 1,  // `code` is LocalAuthentication's.
  DORY_SECURITY_ERROR = 2,        // `code` is an OSStatus.
  DORY_OTHER_ERROR = 3,
  DORY_UNSUPPORTED = 4,  // Built without Apple's frameworks.
};

typedef struct {
  const uint8_t *bytes;
  size_t size;
} dory_bytes;

// Text is UTF-8. Public keys are P-256 as SPKI, and a key handle is of use only to the enclave that made it.
typedef struct {
  dory_bytes given[3];
  // The caller's memory, with room for `capacity` bytes.
  uint8_t *reply;
  size_t capacity;
  size_t size;
  int32_t code;
} dory_call;

// -> two bytes: there is a Secure Enclave; this process has a desktop. `code` is canEvaluatePolicy's error, or 0.
int32_t dory_status(dory_call *call);
// -> the public key (91 bytes), then the handle. Each use of either key needs the person's presence.
int32_t dory_create_signing_key(dory_call *call);
int32_t dory_create_agreement_key(dory_call *call);
// handle, reason, message -> an ECDSA signature over its SHA-256, as DER. Blocks while the prompt is shown.
int32_t dory_sign(dory_call *call);
// handle, reason, the other public key -> the ECDH secret. Blocks while the prompt is shown.
int32_t dory_agree(dory_call *call);
// Ends the prompt that is shown, if there is one.
int32_t dory_cancel(dory_call *call);
// account -> secret
int32_t dory_keychain_read(dory_call *call);
// account, secret. Replaces what the item held.
int32_t dory_keychain_write(dory_call *call);
// account
int32_t dory_keychain_delete(dory_call *call);

#ifdef __cplusplus
}
#endif
