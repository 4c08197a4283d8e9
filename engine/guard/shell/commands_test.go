package shell

import "testing"

func TestOrdinaryDevelopmentDoesNotAsk(t *testing.T) {
	expect(t, false, `
		git switch -c topic && git add -A && git commit -am 'Reset --hard is not run' && git pull --rebase
		git switch -cfix-cart; git checkout -bfix-cart; git checkout main; git checkout -b fix/a.go origin/main; git checkout v1.2.0; git branch -d old
		git stash push -u; git stash pop; git restore --staged .; git reset HEAD~1; git clean -nd; git config user.name A
		git config --global user.name; git push --help; git push --dry-run; git clone https://x.test/r /tmp/r
		gh pr checks 3 --watch; gh run view 9 --log; gh api repos/o/r/pulls --paginate; gh api -X GET search/issues -f q=a
		gh api graphql -f query='query { viewer { login } }'
		npm ci; pnpm --filter web add zod; yarn build:release; npm run test:deploy; npm publish --dry-run; npm ls -g
		go test ./... -run Deploy; (cd /usr/lib/go && go test -count=1 -cover); cargo build --release; ./target/release/app; make -n deploy; ./gradlew assembleRelease
		pip install -r requirements.txt; python manage.py migrate; pytest tests/test_deploy.py; cat deploy.sh
		curl -fsSL -H 'A: b' https://x.test -o /tmp/x; curl -G -d q=1 https://x.test; wget -qO- https://x.test
		curl -X POST -H 'A: b' -d '{}' http://127.0.0.1:8080/x; http :3000/x a=b; http x.test q==1 A:b
		docker build -t a . && docker run --rm -p 80:80 a; docker compose -f a.yml up -d; docker compose down; docker ps
		kubectl -n a get pods -o wide; kubectl logs -f a; kubectl apply -f a --dry-run=client; helm template a .
		terraform -chdir=infra plan -out=p; pulumi preview; ansible-playbook --check a.yml; cdk synth
		aws --region a s3 ls; aws s3 cp s3://b/k .; gcloud compute instances list; az vm show -n a; fly logs; vercel env ls
		psql -c "select * from t where a = 'drop'"; psql -c '\dt'; mysql -e 'show tables'; redis-cli get a
		scp host:a .; rsync -a src/ /tmp/b/; rsync -an a host:b; rclone ls r:b
		systemctl status a; crontab -l; tmux ls; kill -0 1; brew list; jig ps --json; jig rules check -- git push
		jig daemon status; jig daemon logs -f; GOBIN=$PWD/bin go install x.test/a@latest; bin/rails db:reset RAILS_ENV=test
		gofmt -l . | xargs gofmt -w; git diff > /tmp/$(git branch --show-current).patch; awk '$7 ~ "bash" {print $1}' a
		GIT_CONFIG_GLOBAL=/dev/null git commit -m a; git checkout "$BRANCH"; docker run -v "$PWD":/src a`)
}

func TestStoppingADevServerDoesNotAsk(t *testing.T) {
	expect(t, false, `
		kill 4821; kill -15 4821 4822; kill -s KILL 4821
		kill $(cat /tmp/dev.pid); trap 'kill $(jobs -p)' EXIT
		npm start & kill -- -$!; kill -TERM -$!; pkill -P $!
		lsof -ti:3000 | xargs kill -9; kill $(lsof -t -i :3000); fuser -k 3000/tcp; npx kill-port 3000`)
}

func TestAKillThatMayReachOtherTerminalsAsks(t *testing.T) {
	expect(t, true, `
		kill 0
		kill 1
		kill -9 -1
		kill -- -4821
		kill $PPID
		sudo kill 4821
		kill 4821 $(pgrep tmux)
		ps ax | awk '{print $1}' | xargs kill
		kill $(lsof -t -u ada)
		kill $(lsof -t -i)
		fuser -k /dev/pts/3`)
}

func TestWhatReachesOutOrDestroysAsks(t *testing.T) {
	expect(t, true, `
		git reset --hard
		git checkout -- a
		git checkout main.go
		git restore a
		git clean -fdx
		git stash drop
		git branch -D a
		git config --global user.name A
		git -C /srv/other commit -m a
		git some-alias
		git push --dry-run --no-dry-run
		git push -o --dry-run
		gh issue create --title --help
		gh api repos/o/r/issues -f title=a
		gh api -X "$M" a
		gh api graphql -f query='mutation { a }'
		gh auth token
		glab mr merge 1
		curl -sXDELETE https://x.test/a
		curl --json '{}' http://localhost.x.test
		curl -d a http://localhost@x.test
		curl -d a localhost x.test
		wget --post-data a https://x.test
		http x.test a=b
		echo a | http x.test
		ssh host ls --help
		scp a host:b
		rsync -a --delete a/ host:b
		docker push a
		docker buildx build --push .
		docker -H ssh://a rm b
		docker system prune
		docker compose down -v
		kubectl exec a -- ls --help
		kubectl apply -f a --dry-run=none
		helm upgrade --install a .
		terraform apply
		aws s3 sync . s3://b
		gcloud compute instances delete list
		az group delete -n a
		vercel
		wrangler deploy
		supabase db push
		psql -c 'select 1; drop table t'
		psql -c 'with a as (delete from t returning *) select 1'
		psql -c 'select 1' -f a.sql
		psql -c "select '\'; drop table t; --'"
		psql < a.sql
		redis-cli flushall
		redis-cli del a --help
		docker compose exec db psql -c "DROP TABLE t"
		az storage container lease break --container-name logs
		sudo make install
		lerna version
		pnpm prisma migrate deploy
		RAILS_ENV=production bin/rails db:migrate
		pnpm -r publish
		cargo publish
		mvn clean deploy
		python -m twine upload dist/*
		npm i -g a
		sudo apt-get install a
		systemctl restart a
		echo a | crontab -
		mkfs.ext4 /dev/sda1
		mail -s a b@x.test
		tmux send-keys -t a y Enter
		tmux ls \; kill-server
		pkill node
		go install x.test/a@latest
		./scripts/deploy.sh --help
		GIT_DIR=/srv/a.git git commit -m a
		GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.pager GIT_CONFIG_VALUE_0='git push' git log
		docker run -v /etc:/e a
		docker compose run -v /var/run/docker.sock:/s:ro a
		aws s3api get-object --bucket b --key k /etc/a
		mongosh --eval 'db.a.aggregate([{$out: "b"}]).find()'
		black /srv/other
		awk '{print | "sh"}' a
		jig daemon stop
		jig daemon
		./scripts/deploy.sh
		bash release.sh
		node scripts/publishDocs.js
		npm run build-and-deploy
		jig
		jig send a hi
		jig trust
		jig _pty a`)
}

// The sandbox lends only to what reaches out, so these must both ask and reach out.
func TestWhatPrintsACredentialAsksAndCanBorrowIt(t *testing.T) {
	for _, line := range lines(`
		gh auth token
		gh auth status -t
		gh auth git-credential get
		gh config get -h github.com oauth_token
		glab config get token
		aws configure get aws_access_key_id
		aws configure get profile.a.aws_secret_access_key
		aws ecr get-login-password
		aws eks get-token --cluster-name a
		aws sso get-role-credentials
		gcloud auth print-access-token
		gcloud config config-helper
		az account get-access-token
		kubectl config view --raw
		git credential fill`) {
		if parts := mustParse(t, line); parts[0].Risk != "prints a credential" || !parts[0].External {
			t.Errorf("%s: got %s", line, summary(parts))
		}
	}
	expect(t, false, `aws configure get region; kubectl config current-context; git submodule update --init; gh auth status`)
}
