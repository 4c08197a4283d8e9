package terms

import "strings"

// What any project has says little, however few of one folder's tickets have it.
const (
	// commonNames come with a language, or with a library or tool that most use.
	commonNames = " apt-get arraylist assertequals assertionerror attributeerror classname docker-compose foreach getmessage hashmap hashset " +
		"illegalargumentexception illegalstateexception indexerror innerhtml ioexception isempty keyerror localstorage nullpointerexception " +
		"onchange onclick runtimeerror runtimeexception setstate settimeout stringbuilder tostring typeerror " +
		"usecallback useeffect usememo useref usestate valueerror "

	// runnerWords are all that build tools, test runners and CI need to say that
	// something failed, without saying what.
	runnerWords = " build check cmd code command compile compilation completed elapsed elifecycle err error errors exception execute execution exit exited " +
		"fail failed failure failures fatal finished goal job lifecycle make makefile non npm passed pnpm process returned run " +
		"script skipped status step suite suites task test tests thread time total yarn zero "
)

// Everyday reports whether an identifier turns up in any project, as TypeError does.
func Everyday(name string) bool { return among(commonNames, strings.ToLower(name)) }
