package work

import "errors"

var errNoCarry = errors.New("this build cannot yet send a policy to a host")

// Carry returns the person's policy and settings for a main checkout, as a host's Accept takes them.
func (s *Settings) Carry(checkout string) ([]byte, error) { return nil, errNoCarry }

// Accept checks what Carry made on the person's machine, and stores it for a mirror's checkout.
func (s *Settings) Accept(checkout string, carried []byte) error { return errNoCarry }

// Withhold breaks a mirror's policy until the next Accept. What was carried before still denies.
func (s *Settings) Withhold(checkout, why string) error { return errNoCarry }
