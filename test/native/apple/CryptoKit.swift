import Foundation
import LocalAuthentication
import Security

public struct SharedSecret: ContiguousBytes {
  public func withUnsafeBytes<R>(_ body: (UnsafeRawBufferPointer) throws -> R) rethrows -> R { fatalError() }
}

public enum P256 {
  public enum Signing {
    public struct PublicKey { public var derRepresentation: Data { fatalError() } }
    public struct ECDSASignature { public var derRepresentation: Data { fatalError() } }
  }
  public enum KeyAgreement {
    public struct PublicKey {
      public init<Bytes: RandomAccessCollection>(derRepresentation: Bytes) throws where Bytes.Element == UInt8 {}
      public var derRepresentation: Data { fatalError() }
    }
  }
}

// `accessControl` has a default on macOS. It never prompts, so leaving it out is made an error here.
public enum SecureEnclave {
  public static var isAvailable: Bool { fatalError() }
  public enum P256 {
    public enum Signing {
      public struct PrivateKey {
        public init(
          compactRepresentable: Bool = true, accessControl: SecAccessControl, authenticationContext: LAContext? = nil
        ) throws {}
        public init(dataRepresentation: Data, authenticationContext: LAContext? = nil) throws {}
        public var dataRepresentation: Data { fatalError() }
        public var publicKey: CryptoKit.P256.Signing.PublicKey { fatalError() }
        public func signature<D: DataProtocol>(for data: D) throws -> CryptoKit.P256.Signing.ECDSASignature {
          fatalError()
        }
      }
    }
    public enum KeyAgreement {
      public struct PrivateKey {
        public init(
          compactRepresentable: Bool = true, accessControl: SecAccessControl, authenticationContext: LAContext? = nil
        ) throws {}
        public init(dataRepresentation: Data, authenticationContext: LAContext? = nil) throws {}
        public var dataRepresentation: Data { fatalError() }
        public var publicKey: CryptoKit.P256.KeyAgreement.PublicKey { fatalError() }
        public func sharedSecretFromKeyAgreement(with publicKeyShare: CryptoKit.P256.KeyAgreement.PublicKey) throws
          -> SharedSecret
        { fatalError() }
      }
    }
  }
}
