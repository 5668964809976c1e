package exchange

import "github.com/tandem/tandem"

// ForgetConduct makes e a changed client, which has agreed to limits and does not keep them.
func ForgetConduct(e *Engine) { e.greeter.Terms().Conduct = tandem.Conduct{} }
