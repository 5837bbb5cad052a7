-- A dump of the state that tandem-agents 0.1.0 wrote.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE records (kind TEXT, id TEXT, body TEXT, PRIMARY KEY (kind, id));
INSERT INTO "records" VALUES('Review','"rv-2e08acec79fee35d"','{"id": "rv-2e08acec79fee35d", "at": "2027-01-02T14:18:17+00:00", "question": "Sound?", "conclusion": "Sound.", "paths": ["/tmp/tandem-sample/root/a/out"]}');
INSERT INTO "records" VALUES('Seal','"rv-2e08acec79fee35d"','{"id": "rv-2e08acec79fee35d", "files": {"/tmp/tandem-sample/root/a/out": "040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1"}}');
INSERT INTO "records" VALUES('Consultation','"ask-eb57c92fbaff2f1d"','{"id": "ask-eb57c92fbaff2f1d", "at": "2027-01-02T14:18:17+00:00", "purpose": "review", "question": "Sound?", "ok": true, "reason": null, "attempts": 1, "review_id": "rv-2e08acec79fee35d"}');
INSERT INTO "records" VALUES('Ticket','"task-0e191e751d072ad0"','{"id": "task-0e191e751d072ad0", "assignment": {"prompt": "DO: echo tried\nREDO: echo 42 > out", "directory": "/tmp/tandem-sample/root/a", "acceptance": "It is 42.", "timeout_seconds": 60.0, "worker": "command"}, "review_id": "rv-2e08acec79fee35d", "state": "failed", "rounds": 0, "checks": [{"command": "cat out", "exit_code": 0, "contains": ["42"], "not_contains": [], "timeout_seconds": null}], "failure": "$ cat out\n41\n=> the output lacks ''42''"}');
INSERT INTO "records" VALUES('Change','"/tmp/tandem-sample/root/a/new.py"','{"id": "/tmp/tandem-sample/root/a/new.py", "session": "", "settled": "", "counted": true, "refused": true}');
INSERT INTO "records" VALUES('Delivery','"dl-e36111cecb543eeb"','{"id": "dl-e36111cecb543eeb", "at": "2027-01-02T14:18:21+00:00", "session": "", "action": "refused", "files": ["/tmp/tandem-sample/root/a/new.py"]}');
INSERT INTO "records" VALUES('Watch','"s"','{"id": "s", "heard_at": 1798899502.589562, "request": "Hello", "calls": 0, "steps": [], "rescues": 0, "asked_at": null, "waiting": false, "advice": ""}');
COMMIT;
