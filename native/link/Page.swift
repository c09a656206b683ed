import Foundation

/// Has the command line ask for Touch ID and open the person's page. Blocks until that ends.
public func openPage(home: String) -> Notice? {
  let (dory, errors) = (Process(), Pipe())
  dory.executableURL = URL(fileURLWithPath: home + "/bin/dory")
  dory.arguments = ["app", "--prompt", "--json"]
  dory.standardOutput = FileHandle.nullDevice
  dory.standardError = errors
  guard (try? dory.run()) != nil else { return Notice(message: "Dory is not set up yet.", command: "dory onboard") }
  let printed = errors.fileHandleForReading.readDataToEndOfFile()
  dory.waitUntilExit()
  if dory.terminationStatus == 0 { return nil }
  guard let refusal = Refusal(printed) else { return Notice(message: "Dory did not start.", command: "dory doctor") }
  return refusal.notice(command: "dory app")
}
