import Foundation

#if canImport(Security)
  import Security

  /// The login keychain. The data-protection one needs a provisioning profile, which Node cannot have.
  enum Keychain {
    static func read(account: String) throws -> Data {
      var found: CFTypeRef?
      try check(SecItemCopyMatching(item(account, [kSecReturnData: true]), &found))
      guard let secret = found as? Data else { throw Malformed() }
      return secret
    }

    /// Never by deleting and adding, which would leave a moment with no key.
    static func write(account: String, secret: Data) throws {
      let added = SecItemAdd(item(account, [kSecValueData: secret]), nil)
      guard added == errSecDuplicateItem else { return try check(added) }
      try check(SecItemUpdate(item(account), [kSecValueData: secret] as CFDictionary))
    }

    static func delete(account: String) throws {
      try check(SecItemDelete(item(account)))
    }

    private static func item(_ account: String, _ more: [CFString: Any] = [:]) -> CFDictionary {
      var attributes = more
      attributes[kSecClass] = kSecClassGenericPassword
      attributes[kSecAttrService] = "dev.dory.doryd"
      attributes[kSecAttrAccount] = account
      return attributes as CFDictionary
    }

    private static func check(_ status: OSStatus) throws {
      if status != errSecSuccess { throw NSError(domain: NSOSStatusErrorDomain, code: Int(status)) }
    }
  }
#else
  enum Keychain {
    static func read(account: String) throws -> Data { throw Unsupported() }
    static func write(account: String, secret: Data) throws { throw Unsupported() }
    static func delete(account: String) throws { throw Unsupported() }
  }
#endif
