import DoryInterface
import XCTest

@testable import DoryLink
@testable import DoryMac

/// Calls as the addon does.
private func call(_ given: [[UInt8]] = [], room: Int = 16, _ function: (RawCall) -> Int32) -> (
  outcome: Int, code: Int32, reply: [UInt8]
) {
  let buffers = (given + [[], [], []]).prefix(3).map { bytes in
    let buffer = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: bytes.count)
    _ = buffer.initialize(from: bytes)
    return buffer
  }
  let reply = UnsafeMutablePointer<UInt8>.allocate(capacity: room)
  defer {
    buffers.forEach { $0.deallocate() }
    reply.deallocate()
  }
  let arguments = buffers.map { dory_bytes(bytes: $0.isEmpty ? nil : $0.baseAddress, size: $0.count) }
  var raw = dory_call(given: (arguments[0], arguments[1], arguments[2]), reply: reply, capacity: room, size: 0, code: 0)
  let outcome = function(&raw)
  return (Int(outcome), raw.code, Array(UnsafeBufferPointer(start: reply, count: raw.size)))
}

final class CallTests: XCTestCase {
  func testArgumentsArriveAndTheReplyReturns() {
    let answer = call([[1, 0], [], [255]]) { Call.answer($0) { $0[2] + $0[1] + $0[0] } }
    XCTAssertEqual(answer.outcome, Int(DORY_DONE))
    XCTAssertEqual(answer.reply, [255, 1, 0])
  }

  func testAReplyWithNoRoomIsNotWritten() {
    let answer = call(room: 2) { Call.answer($0) { _ in Data([1, 2, 3]) } }
    XCTAssertEqual(answer.outcome, Int(DORY_OTHER_ERROR))
    XCTAssertEqual(answer.reply, [])
  }

  func testAppleCodesKeepTheirDomain() {
    for (domain, code, outcome) in [
      (authenticationDomain, -2, DORY_AUTHENTICATION_ERROR), (NSOSStatusErrorDomain, -25308, DORY_SECURITY_ERROR),
      ("CryptoTokenKit", -2, DORY_OTHER_ERROR),
    ] {
      let answer = call { Call.answer($0) { _ in throw NSError(domain: domain, code: code) } }
      XCTAssertEqual(answer.outcome, Int(outcome))
      XCTAssertEqual(answer.code, Int32(code))
    }
  }

  func testAnEmptyOrBrokenReasonNeverReachesTheFrameworks() {
    for reason: [UInt8] in [[], [0xff]] {
      XCTAssertEqual(call([[1], reason, [1]], dorySign).outcome, Int(DORY_OTHER_ERROR))
    }
  }

  func testStatusSaysWhetherThereAreFrameworks() {
    #if os(macOS)
      XCTAssertEqual(call([], doryStatus).reply.count, 2)
    #else
      XCTAssertEqual(call([], doryStatus).outcome, Int(DORY_UNSUPPORTED))
    #endif
  }
}

final class LinkTests: XCTestCase {
  private let link = Link(URL(string: "dory://approve/int_abc234")!)!

  private func notice(_ code: String) -> Notice? {
    link.notice(for: Data(#"{"error":{"code":"\#(code)","message":"Why."}}"#.utf8))
  }

  func testALinkCarriesAnIdAndNothingElse() {
    XCTAssertEqual(Link(URL(string: "dory://approve/int_abc234/")!)?.intent, "int_abc234")
    for text in [
      "https://approve/int_a", "dory://decline/int_a", "dory://approve/", "dory://approve/int_a/int_b",
      "dory://approve/int_a?passphrase=x", "dory://approve/int_a%22", "dory://approve/int_a%0A",
      "dory://approve/int_a;ls", "dory://approve/int_" + String(repeating: "a", count: 65),
    ] {
      XCTAssertNil(Link(URL(string: text)!), text)
    }
  }

  func testThePersonsOwnAnswerNeedsNoNotice() {
    XCTAssertNil(link.notice(for: Data(#"{"answer":{}}"#.utf8)))
    XCTAssertNil(notice("INTENT_DECLINED"))
  }

  func testOnlyAnIntentThatStillWaitsComesWithACommand() {
    XCTAssertEqual(notice("TERMINAL_REQUIRED"), Notice(message: "Why.", command: "dory approve int_abc234"))
    XCTAssertEqual(notice("INTENT_EXPIRED"), Notice(message: "Why.", command: nil))
  }

  func testNoDaemonIsSaidAsThat() {
    for home in ["/nonexistent", "/" + String(repeating: "a", count: 200)] {
      XCTAssertEqual(follow(URL(string: "dory://approve/int_a")!, home: home)?.message, "doryd is not answering.")
    }
    XCTAssertEqual(link.notice(for: Data("<html>".utf8))?.message, "doryd is not answering.")
  }
}

final class PageTests: XCTestCase {
  private func notice(fromLauncher script: String) throws -> Notice? {
    let home = NSTemporaryDirectory() + "/dory-" + UUID().uuidString
    try FileManager.default.createDirectory(atPath: home + "/bin", withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(atPath: home) }
    try "#!/bin/sh\n\(script)".write(toFile: home + "/bin/dory", atomically: false, encoding: .utf8)
    try FileManager.default.setAttributes([.posixPermissions: 0o700], ofItemAtPath: home + "/bin/dory")
    return openPage(home: home)
  }

  func testItRunsTheCommandAndPassesOnItsError() throws {
    XCTAssertNil(try notice(fromLauncher: #"test "$*" = "app --prompt --json""#))
    XCTAssertEqual(
      try notice(fromLauncher: #"echo '{"error":{"code":"PROMPT_BUSY","message":"Why."}}' >&2; exit 5"#),
      Notice(message: "Why.", command: "dory app"))
    XCTAssertEqual(try notice(fromLauncher: "exit 1")?.command, "dory doctor")
    XCTAssertEqual(openPage(home: "/nonexistent")?.command, "dory onboard")
  }
}
