// Dory.app holds no secret and has no authority. It is there because only a bundle can own a link or a login item.
import AppKit
import CoreServices
import DoryLink
import ServiceManagement

private let agentPlist = "dev.dory.doryd.plist"
private var agent: SMAppService { SMAppService.agent(plistName: agentPlist) }
private var home: String { UserDefaults.standard.string(forKey: "home") ?? NSHomeDirectory() + "/.dory" }
private var launcher: String { home + "/bin/doryd" }

@main @MainActor
final class App: NSObject, NSApplicationDelegate {
  private var errands = 0

  static func main() {
    let arguments = Array(CommandLine.arguments.dropFirst())
    switch arguments.first {
    case "--install" where arguments.count == 2:
      UserDefaults.standard.set(arguments[1], forKey: "home")
      exit(LSRegisterURL(Bundle.main.bundleURL as CFURL, true) == 0 ? 0 : 1)
    case "--uninstall":
      if agent.status != .notRegistered { try? agent.unregister() }
      UserDefaults.standard.removeObject(forKey: "home")
    case "--agent":
      // It returns only if Dory is gone, and then ends with 0 so that launchd does not try again.
      execv(launcher, [strdup(launcher), nil])
    default:
      signal(SIGPIPE, SIG_IGN)
      let delegate = App()
      NSApplication.shared.delegate = delegate
      withExtendedLifetime(delegate) { NSApplication.shared.run() }
    }
  }

  func application(_ application: NSApplication, open urls: [URL]) {
    guard let url = urls.first else { return }
    attend { follow(url, home: home) }
  }

  func applicationDidFinishLaunching(_ notification: Notification) {
    guard notification.userInfo?[NSApplication.launchIsDefaultUserInfoKey] as? Bool == true, errands == 0
    else { return }
    offerLoginItem()
    attend { openPage(home: home) }
  }

  func applicationShouldHandleReopen(_ sender: NSApplication, hasVisibleWindows flag: Bool) -> Bool {
    attend { openPage(home: home) }
    return false
  }

  /// Off the main thread, so that a second link is refused by the daemon instead of waiting behind the first.
  private func attend(_ errand: @escaping @Sendable () -> Notice?) {
    errands += 1
    Task {
      if let notice = await Task.detached(operation: { errand() }).value { show(notice) }
      errands -= 1
      if errands == 0 { NSApplication.shared.terminate(nil) }
    }
  }

  private func show(_ notice: Notice) {
    guard let command = notice.command else { return tell(notice.message) }
    guard ask(notice.message, "Run this in a terminal:\n\(command)", "Copy Command") else { return }
    NSPasteboard.general.clearContents()
    NSPasteboard.general.setString(command, forType: .string)
  }

  /// Never beside the LaunchAgent of `dory daemon install`, which has the same label.
  private func offerLoginItem() {
    let files = FileManager.default
    guard agent.status != .enabled, files.isExecutableFile(atPath: launcher),
      !files.fileExists(atPath: NSHomeDirectory() + "/Library/LaunchAgents/" + agentPlist),
      ask("Start Dory at login?", "Assistants can recall only while it runs.", "Start at Login")
    else { return }
    do {
      try agent.register()
    } catch {
      if agent.status != .requiresApproval { tell(error.localizedDescription) }
    }
    if agent.status == .requiresApproval { SMAppService.openSystemSettingsLoginItems() }
  }

  private func tell(_ message: String) {
    _ = ask(message, "", nil)
  }

  private func ask(_ message: String, _ detail: String, _ action: String?) -> Bool {
    let alert = NSAlert()
    alert.messageText = message
    alert.informativeText = detail
    for title in action.map({ [$0, "Cancel"] }) ?? ["OK"] { alert.addButton(withTitle: title) }
    NSApplication.shared.activate(ignoringOtherApps: true)
    return alert.runModal() == .alertFirstButtonReturn
  }
}
