package shell

import "testing"

func TestAnUnknownProgramDoesNotHideTheCommandThatItIsGiven(t *testing.T) {
	expect(t, true, `
		rtk git push
		rtk -u git reset --hard
		rtk proxy kubectl delete pod a
		rtk sh -c "$CMD"
		shorten git push
		shorten -v --level 3 git -C . clean -fd
		shorten test terraform apply
		retry 5 shorten npm publish
		with-env staging -- service nginx stop
		with-env staging -- ./scripts/deploy.sh
		./scripts/with-lock /usr/bin/git push
		shorten cp a /etc/hosts
		shorten reboot
		echo 'drop table t' | shorten psql
		nodemon --exec "git push origin $BRANCH"
		rerun --command='cd .. && git reset --hard'
		rerun 'CI=1 npm publish'`)
	expect(t, false, `
		rtk git status; rtk grep ssh src; rtk ls docker a; rtk test cargo test; rtk read main.go; rtk gain
		shorten git log --grep ssh a; shorten grep kubectl README.md; shorten go test ./...
		./test.sh mysql; ./cli service list; ./cli mail preview a; ./cli snap take; tool build src/git a
		tracker create --title 'git push fails' -m "kill the cache"; tracker note "git isn't there"
		./log.sh "make failed: $ERR"; tool Mail a; tool --vcs git`)
}

func TestAnUnknownProgramThatIsToldToDestroyAsks(t *testing.T) {
	expect(t, true, `
		flagctl flags delete new-checkout
		flagctl --env prod -v flags rm a
		queuectl purge orders
		./bin/console db:drop
		storectl s3 delete-bucket a
		acme --yes DESTROY`)
	expect(t, false, `
		flagctl flags list; flagctl flags get delete; flagctl help delete; tool search drop; tool test:delete
		tool src/delete.go; tool undelete a; tool --name delete; tool a.txt remove; tool deleted`)
	if got := mustParse(t, "flagctl --env prod flags delete new-checkout")[0].Action; got != "flagctl flags delete" {
		t.Errorf("the action is %q", got)
	}
}

func TestDeletingAServicesDataAsksOnThisMachineToo(t *testing.T) {
	expect(t, true, `
		http DELETE :9200/orders
		curl -XDELETE localhost:9200/orders
		wget --method DELETE http://127.0.0.1:9200/orders
		docker rm -fv orders-db
		docker rm -f -v orders-db
		podman container rm --volumes orders-db
		docker compose rm -fsv db
		docker-compose rm -fv`)
	expect(t, false, `docker rm -f web; docker compose -f v.yml rm -f web`)
}

func TestInlineSourceDoesNotHideALiteralCommand(t *testing.T) {
	expect(t, true, `
		python3 -c 'import os; os.system("git push")'
		python3 -c 'import subprocess as s; s.run(["git", "-C", d(1, 2), "reset", "--hard"], check=True)'
		python3 - <<'E'⏎import subprocess⏎# don't wait⏎def sh(c): subprocess.run(c, shell=True)⏎sh(f"git push origin {branch}")⏎E
		cat > /tmp/a.py <<E⏎import os⏎line = """npm publish"""⏎os.popen(line)⏎E⏎python /tmp/a.py
		node -e 'require("child_process").execSync("git push")'
		node -e 'cp.spawnSync("git", ["push", remote], {stdio: "inherit"})'
		node -e "execSync(\"git push $REMOTE\")"
		python3 -c 'import os; os.system("./deploy.sh")'
		python3 -c 'import os; os.system("true; service nginx stop")'
		python3 -c 'import subprocess; subprocess.run(["flagctl", "flags", "delete", "a"])'
		node -p 'execSync("git push")'
		bun -e 'Bun.spawn(["git", "push"])'
		deno eval 'execSync("git push")'
		perl -e 'system "git", "push"'
		perl -e 'print qx{git reset --hard}'
		perl -e 'system(qw(git push))'
		ruby -e 'puts %x(git push)'
		ruby -e 'system("git push #{remote}")'
		php -r 'shell_exec("git push");'
		`+"ruby -e 'puts `git push`'\nnode -e 'execSync(`git push ${remote}`)'\nzx -e 'await $`git push`'")
	expect(t, false, `
		python3 -c 'print("git push")'; python3 -c 'steps = ["git push", "npm publish"]'
		python3 -c 'import os; os.system("git status"); print("git push is next")  # os.system("git push")'
		python3 -c 'import subprocess; subprocess.run(["git", *args]); subprocess.run(f"git {verb}"); subprocess.run(f"rm -rf /tmp/{d}")'
		node -e 'db.exec("alter table drop"); /a/.exec("deploy")'; python3 -c 'import os; os.system(f"{tool} push"); os.system("./build.sh")'
		python3 -c 'import subprocess; subprocess.run(["grep", "ssh", "a"], cwd="/etc"); text.replace("git push", "b")'
		`+"node -e 'console.log(`git push`)'")
}

func TestXargsAndParallelRunWhatTheirInputSays(t *testing.T) {
	expect(t, true, `
		echo 'git reset --hard' | xargs -I{} sh -c {}
		echo 'git push' | xargs -0 sh -c
		echo "'git push'" | xargs sh -c
		printf '%s\n' '"ls -l"' '"git push"' | xargs -n1 sh -c
		printf 'status\npush\n' | xargs -L1 git
		echo 'git push' | parallel
		parallel ::: ls 'git push'
		parallel sh -c ::: 'git push'
		parallel cd {} '&&' git push ::: a
		cat jobs | parallel`)
	expect(t, false, `echo 'git status' | xargs -I{} sh -c {}; parallel ::: 'go vet' 'go test'; echo git push | xargs; echo 'a b' | xargs -n1 touch`)
}

func TestTheStartOfALongOptionCountsWhereTheProgramTakesIt(t *testing.T) {
	expect(t, true, `
		git checkout --forc topic
		git switch --discard topic
		git branch --del --fo old
		git config --glo a.b c
		git push --dry-run --no-dry
		git rebase --exe 'git push' main
		cp --target /etc a
		sed --in-pl s/a/b/ /etc/hosts
		tar --remove-f -cf a.tar /srv`)
	expect(t, false, `git push --dry; git checkout --tra origin/a; docker compose run --rm web`)
}
