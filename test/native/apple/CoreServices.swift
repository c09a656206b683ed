import Foundation

public typealias CFURL = URL

public func LSRegisterURL(_ inURL: CFURL, _ inUpdate: Bool) -> Int32 { fatalError() }
