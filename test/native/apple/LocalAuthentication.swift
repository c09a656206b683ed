import Foundation
import Security

public enum LAPolicy: Int { case deviceOwnerAuthentication = 2 }
public enum LAAccessControlOperation: Int { case useKeySign = 3, useKeyKeyExchange = 5 }

open class LAContext: NSObject {
  open var localizedReason: String {
    get { fatalError() }
    set {}
  }
  open func canEvaluatePolicy(_ policy: LAPolicy, error: UnsafeMutablePointer<NSError?>?) -> Bool { fatalError() }
  open func evaluateAccessControl(
    _ accessControl: SecAccessControl, operation: LAAccessControlOperation, localizedReason: String,
    reply: @escaping @Sendable (Bool, (any Error)?) -> Void
  ) {}
  open func invalidate() {}
}
