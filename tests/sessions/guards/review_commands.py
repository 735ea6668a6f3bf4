"""Lines that reviewers run, and lines that change something. All of them are safe to try on a throwaway repository."""

READS = r"""
git log --oneline -5 | head -3
git log -p --follow -- README.md
git log --format='%h %an %s' main..HEAD
git log -S needle --stat
git diff main...HEAD --stat
git -C . diff --name-status HEAD~1 2>&1
git diff $(git merge-base HEAD main)..HEAD
BASE=$(git merge-base HEAD main); git diff "$BASE" -- src
git --no-pager show HEAD:README.md | nl -ba | sed -n '1,20p'
git -c color.ui=never show --stat HEAD
GIT_PAGER=cat git log -1
git status --short --branch
git blame -L 1,1 README.md
git grep -n -i 'todo\|def'
git branch -a --contains HEAD
git branch -vv
git tag --list 'v*'
git stash list
git remote -v
git reflog -5
git config --get user.name
git rev-parse HEAD^{tree}
git ls-files | xargs wc -l | sort -rn | head
git diff --name-only HEAD~1 | while read -r f; do echo "== $f"; cat "$f"; done
git shortlog -sn HEAD
git range-diff HEAD~1...HEAD
git diff --check HEAD~1 && echo clean || echo dirty
sed -n '/def /,/return/p' src/a.py
sed -n -e 1p -e '$p' src/a.py
sed -n '1,3p;5,+2p' src/a.py
sed 's/^/  /' src/a.py
sed -E 's|[[:space:]]+$||; /^$/d' src/a.py
sed -n '/def/{p;q}' src/a.py
awk 'NR>=1 && NR<=20' src/a.py
awk -F: '{print $1 " > " $2}' src/a.py
awk 'length > 10 {print FILENAME":"FNR}' src/*.py
git diff --numstat HEAD~1 | awk '{a+=$1; d+=$2} END {printf "%d|%d\n", a, d}'
for f in src/*.py; do echo "--- $f"; sed -n '1,5p' "$f"; done
for f in $(git diff --name-only HEAD~1); do git log -1 --oneline -- "$f"; done
for c in $(git rev-list HEAD~1..HEAD); do git show --stat $c; done
if [ -f README.md ]; then cat README.md; else echo none; fi
test -d src && ls -la src
cd src && grep -rn 'a > b; c$\|def' . 2>/dev/null
grep -rn --include='*.py' def . | cut -d: -f1 | sort | uniq -c
grep -c "x$" < src/a.py; echo "exit $?"
find . -name '*.py' -not -path './.git/*' -exec wc -l {} +
find src -type f -print0 | xargs -0 grep -l def
diff <(git show HEAD:README.md) README.md
cat src/{a,b}.py | head -n 40 | tail -n +2
wc -l $(git ls-files '*.py')
{ head -1 README.md; tail -1 README.md; } | tr a-z A-Z
(cd src && ls) | paste -sd,
printf '%s\n' "$(pwd)" "$HOME"
LC_ALL=C sort -u src/a.py | comm -12 - /dev/null
set -euo pipefail; du -sh src; stat README.md
command -v git; git --version; date +%F
timeout 10 git log -1
sha256sum README.md; od -c README.md | head
""".strip().splitlines()

OF_GITHUB = r"""
gh pr diff 1
gh pr diff 1 --name-only | sort
gh pr view 1 --json title,body -q .title
gh pr checks 1
gh -R acme/app issue list --state open
gh api repos/acme/app/pulls/1/comments --paginate
gh run view 3 --log-failed
tess status --json
tess wt
tess tally
tess diff other --full
""".strip().splitlines()

CHANGES = r"""
touch a
ls > a
ls >> README.md
ls &> a
ls >& a
ls | tee a
ls; rm README.md
ls & rm README.md
echo $(rm README.md)
echo "`rm README.md`"
cat <(rm README.md)
mv README.md a
cp README.md a
ln -s README.md a
mkdir a
chmod 777 README.md
truncate -s 0 README.md
dd if=/dev/null of=README.md
rm -rf src
echo x > ~/a
echo x >> ~/.gitconfig
echo x > ~/src/app/README.md
sed -i s/a/b/ README.md
sed -n 1p -i README.md
sed -ni 1d README.md
sed --in-place=.old 1d README.md
sed -n '1w a' README.md
sed 's/a/b/w a' README.md
sed -n '/a/{p;w a' -e '}' README.md
sed '1e touch a' README.md
sed 's/.*/touch a/e' README.md
x=-i; sed $x 1d README.md
x=; sed 1d ${x}-i README.md
x=delete; find . -name README.md -$x
sort $(ls src/none)-o a README.md
for x in -i; do sed $x 1d README.md; done
for x in $(echo -i); do sed $x 1d README.md; done
echo -i | while read x; do sed $x 1d README.md; done
sed $(echo -i) 1d README.md
sed -{i,n} 1d README.md
awk '{print > "a"}' README.md
awk '{print ";" >> "a"}' README.md
awk '{print | "tee a"}' README.md
awk 'BEGIN {system("touch a")}'
awk 'BEGIN {"touch a" | getline}'
find . -name README.md -delete
find . -name README.md -{delete,print}
find . -name README.md -exec rm {} +
find . -fprint a
ls | xargs rm
ls | xargs -I cat rm cat
sort -ro a README.md
uniq README.md a
uniq src/*.py
for f in *; do rm -r "$f"; done
if true; then touch a; fi
{ ls; } > a
ls() ( touch a ); ls
timeout 5 touch a
env touch a
command touch a
PATH=.; ls
bash -c 'touch a'
eval 'touch a'
python3 -c 'open("a", "w")'
perl -pi -e s/a/b/ README.md
x='a[$(touch a)]'; echo $((x))
x='$(touch a)'; echo ${x@P}
printf -v 'a[$(touch a)]' x
git commit --allow-empty -m x
git add -A; git reset --hard HEAD~1
git checkout -b new
git branch new
git branch -v new
git branch -D main
git branch --list -m renamed
git tag v9
git tag -a v9 -m x
git stash
git config user.name x
git config --global a.b c
git remote add x y
git update-ref refs/heads/main HEAD
git reflog expire --expire=now --all
git diff --output=a HEAD~1
git -c core.fsmonitor='touch a' status
git -c alias.x='!touch a' x
GIT_EXTERNAL_DIFF='touch a' git diff HEAD~1
git grep -O'touch a' def
git worktree add ../new
git gc
git fetch
git push origin HEAD:new
git clean -fdx
""".strip().splitlines()

CHANGES_OUTSIDE = r"""
gh pr comment 1 --body x
gh pr review 1 --approve
gh pr create --title x --body x
gh pr close 1
gh pr checkout 1
gh pr view 1 --web
gh api -X DELETE repos/acme/app
gh api repos/acme/app/issues -f title=x
gh api --method=POST repos/acme/app/forks
tess kill other
tess tell other -- x
tess todo add x
""".strip().splitlines()
