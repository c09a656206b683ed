import Foundation

typealias Status = (enclave: Bool, desktop: Bool, policyError: Int)

#if canImport(LocalAuthentication)
  import CryptoKit
  import LocalAuthentication
  import Security

  /// Nothing here may need the main queue: Node does not run it.
  enum Enclave {
    private static let shown = Locked<LAContext?>(nil)

    static func status() throws -> Status {
      var session = SessionAttributeBits()
      let known = SessionGetInfo(callerSecuritySession, nil, &session) == errSecSuccess
      var error: NSError?
      _ = LAContext().canEvaluatePolicy(.deviceOwnerAuthentication, error: &error)
      return (SecureEnclave.isAvailable, known && session.contains(.sessionHasGraphicAccess), error?.code ?? 0)
    }

    static func createSigningKey() throws -> Data {
      let key = try SecureEnclave.P256.Signing.PrivateKey(accessControl: presence())
      return key.publicKey.derRepresentation + key.dataRepresentation
    }

    static func createAgreementKey() throws -> Data {
      let key = try SecureEnclave.P256.KeyAgreement.PrivateKey(accessControl: presence())
      return key.publicKey.derRepresentation + key.dataRepresentation
    }

    static func sign(handle: Data, reason: String, message: Data) throws -> Data {
      try prompted(.useKeySign, reason) { context in
        try SecureEnclave.P256.Signing.PrivateKey(dataRepresentation: handle, authenticationContext: context)
          .signature(for: message).derRepresentation
      }
    }

    static func agree(handle: Data, reason: String, other: Data) throws -> Data {
      let publicKey = try P256.KeyAgreement.PublicKey(derRepresentation: other)
      return try prompted(.useKeyKeyExchange, reason) { context in
        try SecureEnclave.P256.KeyAgreement.PrivateKey(dataRepresentation: handle, authenticationContext: context)
          .sharedSecretFromKeyAgreement(with: publicKey).withUnsafeBytes { Data($0) }
      }
    }

    static func cancel() throws {
      shown.value?.invalidate()
    }

    /// The rule is on the key itself, so code that skips the prompt gets no signature. The default would never ask.
    private static func presence() throws -> SecAccessControl {
      let flags: SecAccessControlCreateFlags = [.privateKeyUsage, .userPresence]
      guard let rule = SecAccessControlCreateWithFlags(nil, kSecAttrAccessibleWhenUnlockedThisDeviceOnly, flags, nil)
      else { throw Malformed() }
      return rule
    }

    /// Asks first, because those errors are documented and the key's own are not. A context that has been
    /// satisfied goes on authorising, so each serves one use.
    private static func prompted(
      _ operation: LAAccessControlOperation, _ reason: String, _ use: (LAContext) throws -> Data
    ) throws -> Data {
      let context = LAContext()
      context.localizedReason = reason
      shown.value = context
      defer {
        shown.value = nil
        context.invalidate()
      }
      let failure = Locked<Error?>(nil)
      let replied = DispatchSemaphore(value: 0)
      context.evaluateAccessControl(try presence(), operation: operation, localizedReason: reason) { proved, error in
        if !proved { failure.value = error ?? Malformed() }
        replied.signal()
      }
      replied.wait()
      if let error = failure.value { throw error }
      return try use(context)
    }
  }

  private final class Locked<Value>: @unchecked Sendable {
    private let lock = NSLock()
    private var held: Value

    init(_ value: Value) { held = value }

    var value: Value {
      get { lock.withLock { held } }
      set { lock.withLock { held = newValue } }
    }
  }
#else
  enum Enclave {
    static func status() throws -> Status { throw Unsupported() }
    static func createSigningKey() throws -> Data { throw Unsupported() }
    static func createAgreementKey() throws -> Data { throw Unsupported() }
    static func sign(handle: Data, reason: String, message: Data) throws -> Data { throw Unsupported() }
    static func agree(handle: Data, reason: String, other: Data) throws -> Data { throw Unsupported() }
    static func cancel() throws { throw Unsupported() }
  }
#endif
