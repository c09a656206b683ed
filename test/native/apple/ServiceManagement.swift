import Foundation

open class SMAppService: NSObject {
  public enum Status: Int { case notRegistered, enabled, requiresApproval, notFound }
  open class func agent(plistName: String) -> Self { fatalError() }
  open class func openSystemSettingsLoginItems() {}
  open var status: Status { fatalError() }
  open func register() throws {}
  open func unregister() throws {}
}
