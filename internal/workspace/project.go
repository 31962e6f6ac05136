package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"goalrun/internal/text"
)

// maxText is the size past which a file is named but not shown.
const maxText = 512 << 10

var (
	secretFile = text.NewPattern(`(?i)(^|/)(\.env([._-][^/]*)?|\.envrc|\.dev\.vars|\.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)|` +
		`id_(rsa|dsa|ecdsa|ed25519)(_sk)?|auth\.json|kubeconfig|service[-_]?account[^/]*\.json|` +
		`([^/]*[._-])?(secrets?|credentials?)(\.(json|ya?ml|toml|ini|txt|properties))?|` +
		`[^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate))$|(^|/)\.(ssh|aws|gnupg|kube)/`)
	secretTemplate = text.NewPattern(`(?i)\.(example|sample|template)$`)
	privateKey     = text.NewPattern(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----`)
)

// A project is the folder under watch, open for one call. Its files go by
// relative names, and a folder's name is empty or ends in a slash.
type project struct {
	root     *os.Root
	dir      string // absolute, with links resolved
	given    string // absolute, as a person would type it
	ignore   []string
	outputs  []fs.FileInfo
	masker   text.Masker
	gitEnv   []string
	excluded map[string]bool
}

func openProject(dir string, ignore []string) (*project, error) {
	p := &project{dir: resolve(dir)}
	p.given, _ = filepath.Abs(dir)
	for _, name := range ignore {
		if rel, ok := p.inside(name); ok {
			p.ignore = append(p.ignore, rel)
		}
	}
	for _, f := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			p.outputs = append(p.outputs, info)
		}
	}
	var err error
	p.root, err = os.OpenRoot(p.dir)
	return p, err
}

// resolve makes name absolute and follows its links, as far as it exists.
func resolve(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolve(parent), filepath.Base(name))
	}
	return name
}

// inside returns the name in the project of what a path leads to, if it has one.
func (p *project) inside(name string) (string, bool) {
	rel, err := filepath.Rel(p.dir, resolve(name))
	return rel, err == nil && rel != "." && filepath.IsLocal(rel)
}

func (p *project) abs(name string) string { return filepath.Join(p.dir, name) }

// ignored reports whether a file or folder never counts. info may be nil.
func (p *project) ignored(name string, info fs.FileInfo) bool {
	return slices.ContainsFunc(p.ignore, func(ignored string) bool {
		rest, ok := strings.CutPrefix(name, ignored)
		return ok && (rest == "" || rest[0] == '/')
	}) || slices.ContainsFunc(p.outputs, func(output fs.FileInfo) bool { return os.SameFile(output, info) })
}

// stat returns nil if there is no such file, or a folder in its place.
func (p *project) stat(name string) fs.FileInfo {
	if info, err := p.root.Lstat(name); err == nil && !info.IsDir() {
		return info
	}
	return nil
}

// open opens a file that stat found regular. It does not block if a FIFO has
// taken its place since.
func (p *project) open(name string) (*os.File, error) {
	return p.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// list returns at most n entries of a folder, sorted, and none if it is unreadable.
func (p *project) list(dir string, n int) []fs.DirEntry {
	f, err := p.root.OpenFile(path.Clean(dir), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(n)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// content is the masked text of a file, or the reason why it is withheld.
type content struct{ text, withheld string }

var (
	tooLarge    = content{withheld: "too large"}
	secret      = content{withheld: "may hold secrets"}
	unreadable  = content{withheld: "unreadable"}
	notRecorded = content{withheld: "its text at the start was not recorded"}
)

func looksSecret(name string) bool {
	return secretFile().MatchString(name) && !secretTemplate().MatchString(name)
}

// read returns a file's content. That of a link is its target's name, as in git.
func (p *project) read(name string) content {
	info := p.stat(name)
	switch {
	case looksSecret(name):
		return secret
	case info == nil:
		return unreadable
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := p.root.Readlink(name)
		return p.decode(strings.NewReader(target))
	case !info.Mode().IsRegular():
		return content{withheld: "not a regular file"}
	case info.Size() > maxText:
		return tooLarge
	}
	f, err := p.open(name)
	if err != nil {
		return unreadable
	}
	defer f.Close()
	return p.decode(f)
}

func (p *project) decode(r io.Reader) content {
	s, err := text.Read(r, maxText)
	switch {
	case errors.Is(err, text.ErrTooLarge):
		return tooLarge
	case errors.Is(err, text.ErrNotText):
		return content{withheld: "binary"}
	case err != nil:
		return unreadable
	case privateKey().MatchString(s):
		return secret
	}
	return content{text: p.masker.Mask(s)}
}
