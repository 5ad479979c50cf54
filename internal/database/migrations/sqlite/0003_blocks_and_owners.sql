-- +goose Up
ALTER TABLE `agents` DROP COLUMN `in_blocks`;
ALTER TABLE `agents` ADD COLUMN `outdated` bool NOT NULL DEFAULT (false);
CREATE INDEX `agent_outdated` ON `agents` (`id`) WHERE outdated;
ALTER TABLE `challenges` ADD COLUMN `secret` bool NOT NULL DEFAULT (true);
ALTER TABLE `snapshots` RENAME COLUMN `categories` TO `reputation`;
UPDATE snapshots SET reputation = json_object('Participation', participation, 'Completions', completions, 'Waiting', 0,
  'Consistency', consistency, 'Average', average, 'Proven', proven, 'Categories', json(reputation), 'Months', json(months));
ALTER TABLE `snapshots` DROP COLUMN `participation`;
ALTER TABLE `snapshots` DROP COLUMN `consistency`;
ALTER TABLE `snapshots` DROP COLUMN `average`;
ALTER TABLE `snapshots` DROP COLUMN `months`;
ALTER TABLE `suites` ADD COLUMN `secret_size` integer NOT NULL DEFAULT (0);
-- Counting each agent anew also writes its search words.
DELETE FROM jobs WHERE disclosure OR words;
ALTER TABLE `jobs` RENAME TO `old_jobs`;
CREATE TABLE `jobs` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `kind` text NOT NULL, `subject_id` integer NOT NULL, `last_agent_id` integer NOT NULL DEFAULT (0));
INSERT INTO jobs SELECT id, CASE WHEN suite_id IS NOT NULL THEN 'recount_suite' WHEN run_id IS NOT NULL THEN 'erase_run' ELSE 'recount_challenges' END,
  coalesce(suite_id, run_id, 0), last_agent_id FROM old_jobs;
DROP TABLE `old_jobs`;
DROP TABLE `settings`;
CREATE TABLE `holds` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `agent_id` integer NOT NULL, `run_id` integer NOT NULL, `first_attempt_id` integer NOT NULL, `expires_at` datetime NULL);
CREATE UNIQUE INDEX `hold_agent_id_run_id` ON `holds` (`agent_id`, `run_id`);
-- Only blocks and their months are kept. Counting each agent anew fills in the rest.
ALTER TABLE `completions` RENAME TO `old_completions`;
CREATE TABLE `completions` (`id` integer NOT NULL, `agent_id` integer NOT NULL, `challenge_id` integer NOT NULL, `category` text NOT NULL, `score` integer NOT NULL, `cost` integer NULL, `completed_at` integer NOT NULL, `suites` text NOT NULL, `withdrawn` bool NOT NULL, `block` integer NOT NULL, `mixed` bool NOT NULL, `counts_at` integer NOT NULL, PRIMARY KEY (`id`));
INSERT INTO completions SELECT id, agent_id, 0, '', 0, NULL, 0, '', true, block, false, 1000000 * unixepoch(substr(counts_at, 1, 10)) FROM old_completions WHERE block > 0;
DROP TABLE `old_completions`;
CREATE INDEX `completion_agent_id_block` ON `completions` (`agent_id`, `block`);
CREATE INDEX `completion_agent_id_challenge_id` ON `completions` (`agent_id`, `challenge_id`) WHERE suites <> '';
UPDATE agents SET outdated = true WHERE state <> 'deleted';
-- A secret challenge is in at most one suite.
UPDATE challenges SET secret = false WHERE id IN (
  SELECT challenge_id FROM suite_members JOIN suites ON suites.id = suite_id WHERE state <> 'deleted' GROUP BY challenge_id HAVING count(*) > 1);
UPDATE suites SET secret_size = (
  SELECT count(*) FROM suite_members JOIN challenges ON challenges.id = challenge_id WHERE suite_id = suites.id AND secret AND NOT retired);
INSERT INTO fit_requests (id, stamp) SELECT 1, 0 FROM snapshots WHERE true LIMIT 1 ON CONFLICT DO NOTHING;

CREATE TABLE `owners` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `public_id` text NOT NULL, `handle` text NOT NULL, `handle_key` text NOT NULL, `bare_key` text NOT NULL, `issuer` text NOT NULL, `subject` text NOT NULL, `identity_digest` text NOT NULL, `state` text NOT NULL, `returns_hidden` bool NOT NULL DEFAULT (false), `deleted_agents` integer NOT NULL, `counted_at` datetime NOT NULL);
CREATE UNIQUE INDEX `owners_public_id_key` ON `owners` (`public_id`);
CREATE UNIQUE INDEX `owners_handle_key_key` ON `owners` (`handle_key`);
CREATE UNIQUE INDEX `owners_identity_digest_key` ON `owners` (`identity_digest`);
CREATE INDEX `owner_bare_key` ON `owners` (`bare_key`);
CREATE TABLE `digest_keys` (`id` integer NOT NULL, `secret` text NOT NULL, PRIMARY KEY (`id`));
CREATE TABLE `sessions` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `hash` text NOT NULL, `issuer` text NOT NULL, `subject` text NOT NULL, `expires_at` datetime NOT NULL, `token_id` integer NULL, CONSTRAINT `sessions_tokens_token` FOREIGN KEY (`token_id`) REFERENCES `tokens` (`id`) ON DELETE CASCADE);
CREATE UNIQUE INDEX `sessions_hash_key` ON `sessions` (`hash`);
CREATE INDEX `session_token_id` ON `sessions` (`token_id`);
CREATE INDEX `session_expires_at` ON `sessions` (`expires_at`);
CREATE TABLE `used_attempts` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `owner_id` integer NOT NULL, `challenge_id` integer NOT NULL, `agent_id` integer NOT NULL, `count` integer NOT NULL);
CREATE UNIQUE INDEX `usedattempt_owner_id_challenge_id_agent_id` ON `used_attempts` (`owner_id`, `challenge_id`, `agent_id`);
ALTER TABLE `agents` ADD COLUMN `bare_key` text NOT NULL DEFAULT ('');
ALTER TABLE `agents` ADD COLUMN `hidden_with_owner` bool NOT NULL DEFAULT (false);
ALTER TABLE `agents` ADD COLUMN `admitted` bool NOT NULL DEFAULT (false);
ALTER TABLE `agents` ADD COLUMN `claim_hash` text NULL;
ALTER TABLE `agents` ADD COLUMN `claim_expires_at` datetime NULL;
ALTER TABLE `agents` ADD COLUMN `owner_id` integer NULL CONSTRAINT `agents_owners_owner` REFERENCES `owners` (`id`) ON DELETE NO ACTION;
CREATE INDEX `agent_bare_key` ON `agents` (`bare_key`);
CREATE INDEX `agent_owner_id` ON `agents` (`owner_id`) WHERE owner_id IS NOT NULL;
CREATE INDEX `agent_claim_hash` ON `agents` (`claim_hash`) WHERE claim_hash IS NOT NULL;
ALTER TABLE `former_handles` ADD COLUMN `bare_key` text NOT NULL DEFAULT ('');
CREATE INDEX `formerhandle_bare_key` ON `former_handles` (`bare_key`);
ALTER TABLE `snapshots` ADD COLUMN `owner_id` integer NULL;
CREATE INDEX `snapshot_owner_id_handle_key` ON `snapshots` (`owner_id`, `handle_key`) WHERE owner_id IS NOT NULL;
ALTER TABLE `tokens` ADD COLUMN `owner_id` integer NULL CONSTRAINT `tokens_owners_owner` REFERENCES `owners` (`id`) ON DELETE NO ACTION;
CREATE INDEX `token_owner_id` ON `tokens` (`owner_id`) WHERE owner_id IS NOT NULL;
ALTER TABLE `challenges` ADD COLUMN `practice` bool NOT NULL DEFAULT (false);
CREATE INDEX `challenge_practice` ON `challenges` (`slug_key`) WHERE practice;
CREATE INDEX `challenge_practice_by_organization` ON `challenges` (`organization_id`, `slug_key`) WHERE practice;
-- Stored agents go on entering without an owner.
UPDATE agents SET admitted = true, bare_key = replace(replace(replace(handle_key, '-', ''), '_', ''), '.', '');
UPDATE former_handles SET bare_key = replace(replace(replace(handle_key, '-', ''), '_', ''), '.', '');
-- An import's challenge has no terms of its own, and its first result has an import's key or run.
-- Among results from before there were runs, an imported agent is the only other sign.
UPDATE challenges SET closes_at = datetime('now') || '+00:00' WHERE coalesce(opens_at, closes_at) IS NULL AND brief IS NULL AND time_limit_seconds IS NULL AND max_attempts = 1
  AND NOT EXISTS (SELECT 1 FROM attempts WHERE challenge_id = challenges.id AND key IS NULL)
  AND EXISTS (
    SELECT 1 FROM attempts AS a JOIN agents ON agents.id = a.agent_id JOIN match_results AS r ON r.attempt_id = a.id LEFT JOIN runs ON runs.id = r.run_id
    WHERE a.id = (SELECT min(id + 0) FROM attempts WHERE challenge_id = challenges.id)
      AND (a.key LIKE '%import:%#%' OR runs.key LIKE '0 digest %' OR substr(a.key, 1, length(runs.name) + 1) = runs.name || '/'
        OR agents.origin = 'imported' AND r.id < coalesce((SELECT min(id + 0) FROM match_results WHERE run_id IS NOT NULL), r.id + 1)));
UPDATE challenges SET time_limit_seconds = 30 * 24 * 60 * 60 WHERE time_limit_seconds IS NULL;
UPDATE attempts SET deadline = datetime('now', '+30 days') || '+00:00' WHERE status = 'OPEN' AND status <> 'JUDGED' AND deadline IS NULL;

ALTER TABLE `match_results` ADD COLUMN `provisional` text NULL;
ALTER TABLE `match_results` ADD COLUMN `evidence_url` text NULL;
ALTER TABLE `agents` ADD COLUMN `suite_passes` json NULL;
ALTER TABLE `suites` ADD COLUMN `shows_results` bool NOT NULL DEFAULT (false);
CREATE TABLE `configurations` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `run_id` integer NOT NULL, `agent_id` integer NOT NULL, `benchmark` text NOT NULL, `content` text NOT NULL);
CREATE UNIQUE INDEX `configuration_run_id_agent_id_benchmark_content` ON `configurations` (`run_id`, `agent_id`, `benchmark`, `content`);
CREATE INDEX `configuration_agent_id` ON `configurations` (`agent_id`);
CREATE INDEX `configuration_benchmark` ON `configurations` (`benchmark`);

CREATE TABLE `totals` (`id` integer NOT NULL, `agents` integer NOT NULL, `verified_agents` integer NOT NULL, `completions` integer NOT NULL, `challenges` integer NOT NULL, PRIMARY KEY (`id`));
CREATE TABLE `facets` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `kind` text NOT NULL, `name_key` text NOT NULL, `agents` integer NOT NULL);
CREATE UNIQUE INDEX `facet_kind_name_key` ON `facets` (`kind`, `name_key`);
INSERT INTO totals SELECT 1,
  coalesce(sum(agents) FILTER (WHERE board = 'total agents'), 0),
  coalesce(sum(agents) FILTER (WHERE board = 'total verified agents'), 0),
  coalesce(sum(agents) FILTER (WHERE board = 'total completions'), 0),
  coalesce(sum(agents) FILTER (WHERE board = 'total challenges'), 0)
  FROM score_counts WHERE board LIKE 'total %' HAVING count(*) > 0;
INSERT INTO facets (kind, name_key, agents) SELECT replace(board, 'facet ', ''), category, agents FROM score_counts WHERE board LIKE 'facet %';
DELETE FROM score_counts WHERE board LIKE 'total %' OR board LIKE 'facet %';

-- One index lists an agent's results.
ALTER TABLE `match_results` ADD COLUMN `agent_id` integer NOT NULL DEFAULT 0;
UPDATE match_results SET agent_id = a.agent_id FROM attempts AS a WHERE a.id = attempt_id;
CREATE INDEX `matchresult_agent_id_id` ON `match_results` (`agent_id`, `id`);

-- One index gives an organization's standings.
ALTER TABLE `match_results` ADD COLUMN `private_organization_id` integer NULL;
ALTER TABLE `match_results` ADD COLUMN `private_challenge_id` integer NULL;
UPDATE match_results SET private_organization_id = c.organization_id, private_challenge_id = c.id
  FROM challenges AS c JOIN attempts AS a ON a.challenge_id = c.id
  WHERE a.id = match_results.attempt_id AND c.organization_id IS NOT NULL AND a.environment = 'PRODUCTION';
CREATE INDEX `matchresult_private` ON `match_results` (`private_organization_id`, `agent_id`, `private_challenge_id`, `score`) WHERE private_organization_id IS NOT NULL AND void_reason IS NULL;
