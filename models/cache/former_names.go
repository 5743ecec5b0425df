package cache

// OpenCache is Open.
func OpenCache(dir string) (*Cache, error) { return Open(dir, nil) }

// ReadCache is OpenToRead.
func ReadCache(dir string) (*Cache, error) { return OpenToRead(dir, nil) }

// HasCache is Exists.
func HasCache(dir string) bool { return Exists(dir) }

// CheckCache is CheckVersion.
func CheckCache(dir string) error { return CheckVersion(dir) }

// ShareCache is Share.
func ShareCache(dir string, notify func(string)) error { return Share(dir, notify) }
