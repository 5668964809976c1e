// Package pytest tests the Python package in bindings/python. Its tests have the build tag "hosts".
package pytest
