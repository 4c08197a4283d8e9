package sandbox

import (
	"strings"
	"testing"
)

func TestASettingsFileLosesOnlyItsLogins(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{".npmrc", "registry=https://r.test/\n//r.test:8/:_authToken=S\n; //old/:_authToken=S\nignore-scripts=true\n_auth = S\nalways-auth=true\n",
			"registry=https://r.test/\nignore-scripts=true\nalways-auth=true\n"},
		{".npmrc", "@a:registry=https://me:S@r.test/@a\n//r.test/:_password=S\n", "@a:registry=https://r.test/@a\n"},
		{".yarnrc.yml", "npmScopes:\n  a:\n    npmAuthToken: >-\n      S\n    npmAlwaysAuth: true\nnpmAuthIdent: me:S\nenableScripts: false\n",
			"npmScopes:\n  a:\n    npmAlwaysAuth: true\nenableScripts: false\n"},
		{"gradle.properties", "org.gradle.jvmargs=-Xmx2g\nrepoPassword=S\\\n  S\ngpr.key = S\nsigning.password:S\n", "org.gradle.jvmargs=-Xmx2g\nrepoPassword=\ngpr.key=\nsigning.password=\n"},
		{"gradle.properties", "org.gradle.jvmargs=-Xmx2g -Dhttp.proxyPassword=S -Dx=1\n", "org.gradle.jvmargs=-Xmx2g -Dhttp.proxyPassword= -Dx=1\n"},
		{"config", "---\nBUNDLE_GEMS__EXAMPLE__TEST: \"me:S\"\nBUNDLE_BUILD__PG: \"--with-x\"\nBUNDLE_HTTPS://GEMS__TEST/: \"S\"\n", "---\nBUNDLE_BUILD__PG: \"--with-x\"\n"},
		{"config.toml", "[registries.a]\nindex = \"sparse+https://r.test/\"\ntoken = \"S\"\n", "[registries.a]\nindex = \"sparse+https://r.test/\"\n"},
		{"pip.conf", "[global]\nextra-index-url =\n    https://me:S@r.test/simple\n", "[global]\nextra-index-url =\n    https://r.test/simple\n"},
		{".bunfig.toml", "[install]\nregistry = { url = \"https://r.test\", token = \"S\\\"S\" }\nexact = true\n", "[install]\nregistry = { url = \"https://r.test\", token = \"\" }\nexact = true\n"},
		{".gemrc", "---\n:sources:\n- https://me:S@r.test/\ngem: --no-document\n", "---\n:sources:\n- https://r.test/\ngem: --no-document\n"},
		{".condarc", "channels:\n  - https://r.test/t/sh-0123456789abcdef/shop\n  - defaults\n", "channels:\n  - https://r.test/shop\n  - defaults\n"},
		{"env", "GOPROXY=https://me:S@r.test,direct\nGOFLAGS=-mod=mod\n", "GOPROXY=https://r.test,direct\nGOFLAGS=-mod=mod\n"},
		{"NuGet.Config", "<add key=\"shop\" value=\"https://r.test\" /><add key=\"ClearTextPassword\" value=\"S\" />", "<add key=\"shop\" value=\"https://r.test\" /><add key=\"ClearTextPassword\" value=\"\" />"},
		{"settings.xml", "<server>\n<id>a</id><password>S</password><passphrase><![CDATA[<S]]></passphrase>\n</server><!-- S -->\n<value>S</value>\n",
			"<server>\n<id>a</id><password></password><passphrase></passphrase>\n</server>\n<value></value>\n"},
	} {
		// As saved on Windows, too.
		for _, ending := range []string{"\n", "\r\n"} {
			got, had := withoutLogins(c.name, strings.ReplaceAll(c.text, "\n", ending))
			if same(t, strings.ReplaceAll(got, "\r", ""), c.want); !had {
				t.Errorf("no login was found in %q", c.text)
			}
		}
	}
	for _, text := range []string{"a=1\r_auth=S\r", "\xff\xfe_\x00a\x00u\x00t\x00h\x00=\x00S\x00", "\ufeff_auth=S"} {
		if got, _ := withoutLogins(".npmrc", text); strings.Contains(got, "S") {
			t.Errorf("%q is shown as %q", text, got)
		}
	}
	if _, had := withoutLogins(".npmrc", "ignore-scripts=true\n"); had {
		t.Error("a setting was taken for a login")
	}
}
