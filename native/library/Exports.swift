// The functions of dory_mac.h.
import DoryInterface
import Foundation

public typealias RawCall = UnsafeMutablePointer<dory_call>

@_cdecl("dory_status")
public func doryStatus(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { _ in
    let status = try Enclave.status()
    raw.pointee.code = Int32(clamping: status.policyError)
    return Data([status.enclave ? 1 : 0, status.desktop ? 1 : 0])
  }
}

@_cdecl("dory_create_signing_key")
public func doryCreateSigningKey(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { _ in try Enclave.createSigningKey() }
}

@_cdecl("dory_create_agreement_key")
public func doryCreateAgreementKey(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { _ in try Enclave.createAgreementKey() }
}

@_cdecl("dory_sign")
public func dorySign(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { try Enclave.sign(handle: $0[0], reason: $0.text(1), message: $0[2]) }
}

@_cdecl("dory_agree")
public func doryAgree(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { try Enclave.agree(handle: $0[0], reason: $0.text(1), other: $0[2]) }
}

@_cdecl("dory_cancel")
public func doryCancel(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { _ in
    try Enclave.cancel()
    return Data()
  }
}

@_cdecl("dory_keychain_read")
public func doryKeychainRead(_ raw: RawCall) -> Int32 {
  Call.answer(raw) { try Keychain.read(account: $0.text(0)) }
}

@_cdecl("dory_keychain_write")
public func doryKeychainWrite(_ raw: RawCall) -> Int32 {
  Call.answer(raw) {
    try Keychain.write(account: $0.text(0), secret: $0[1])
    return Data()
  }
}

@_cdecl("dory_keychain_delete")
public func doryKeychainDelete(_ raw: RawCall) -> Int32 {
  Call.answer(raw) {
    try Keychain.delete(account: $0.text(0))
    return Data()
  }
}
