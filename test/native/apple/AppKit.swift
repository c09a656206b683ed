@_exported import Foundation

// Optional on macOS, where a misspelt one would silently never be called. Required here, so that it is an error.
public protocol NSApplicationDelegate: NSObjectProtocol {
  @MainActor func application(_ application: NSApplication, open urls: [URL])
  @MainActor func applicationDidFinishLaunching(_ notification: Notification)
  @MainActor func applicationShouldHandleReopen(_ sender: NSApplication, hasVisibleWindows flag: Bool) -> Bool
}

@MainActor open class NSApplication: NSObject {
  public struct ModalResponse: Equatable { public static var alertFirstButtonReturn: Self { fatalError() } }
  open class var shared: NSApplication { fatalError() }
  public class var launchIsDefaultUserInfoKey: String { fatalError() }
  weak open var delegate: (any NSApplicationDelegate)?
  open func run() {}
  open func activate(ignoringOtherApps flag: Bool) {}
  open func terminate(_ sender: Any?) {}
}

@MainActor open class NSButton: NSObject {}

@MainActor open class NSAlert: NSObject {
  open var messageText = ""
  open var informativeText = ""
  @discardableResult open func addButton(withTitle title: String) -> NSButton { fatalError() }
  @discardableResult open func runModal() -> NSApplication.ModalResponse { fatalError() }
}

open class NSPasteboard: NSObject {
  public struct PasteboardType { public static var string: Self { fatalError() } }
  open class var general: NSPasteboard { fatalError() }
  @discardableResult open func clearContents() -> Int { fatalError() }
  @discardableResult open func setString(_ string: String, forType dataType: PasteboardType) -> Bool { fatalError() }
}
