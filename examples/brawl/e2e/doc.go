// Package e2e has only the test that plays brawl in real windows and a browser.
package e2e
