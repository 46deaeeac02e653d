"""Personal data: e-mail addresses, user handles, IP addresses and keys."""
