// Each file here declares, from Apple's documented signatures, what Dory uses of one framework. Nothing runs them:
// they let Linux type-check the Apple branches, which shows agreement with these declarations and not with macOS.
import Foundation

// Linux has no toll-free bridging, so the Core Foundation types are stood in for by what they bridge to.
public typealias CFString = String
public typealias CFDictionary = [CFString: Any]
public typealias CFTypeRef = AnyObject
public final class CFAllocator {}
public final class CFError {}
public typealias OSStatus = Int32

public var errSecSuccess: OSStatus { fatalError() }
public var errSecDuplicateItem: OSStatus { fatalError() }
public var kSecClass: CFString { fatalError() }
public var kSecClassGenericPassword: CFString { fatalError() }
public var kSecAttrService: CFString { fatalError() }
public var kSecAttrAccount: CFString { fatalError() }
public var kSecValueData: CFString { fatalError() }
public var kSecReturnData: CFString { fatalError() }
public var kSecAttrAccessibleWhenUnlockedThisDeviceOnly: CFString { fatalError() }

public func SecItemAdd(_ attributes: CFDictionary, _ result: UnsafeMutablePointer<CFTypeRef?>?) -> OSStatus {
  fatalError()
}
public func SecItemCopyMatching(_ query: CFDictionary, _ result: UnsafeMutablePointer<CFTypeRef?>?) -> OSStatus {
  fatalError()
}
public func SecItemUpdate(_ query: CFDictionary, _ attributesToUpdate: CFDictionary) -> OSStatus { fatalError() }
public func SecItemDelete(_ query: CFDictionary) -> OSStatus { fatalError() }

public final class SecAccessControl {}
public struct SecAccessControlCreateFlags: OptionSet {
  public let rawValue: UInt
  public init(rawValue: UInt) { fatalError() }
  public static var userPresence: Self { fatalError() }
  public static var privateKeyUsage: Self { fatalError() }
}
// `protection` is a CFTypeRef, which a CFString is on macOS and its stand-in is not.
public func SecAccessControlCreateWithFlags(
  _ allocator: CFAllocator?, _ protection: CFString, _ flags: SecAccessControlCreateFlags,
  _ error: UnsafeMutablePointer<Unmanaged<CFError>?>?
) -> SecAccessControl? { fatalError() }

public typealias SecuritySessionId = UInt32
public var callerSecuritySession: SecuritySessionId { fatalError() }
public struct SessionAttributeBits: OptionSet {
  public let rawValue: UInt32
  public init(rawValue: UInt32) { fatalError() }
  public static var sessionHasGraphicAccess: Self { fatalError() }
}
public func SessionGetInfo(
  _ session: SecuritySessionId, _ sessionId: UnsafeMutablePointer<SecuritySessionId>?,
  _ attributes: UnsafeMutablePointer<SessionAttributeBits>?
) -> OSStatus { fatalError() }
