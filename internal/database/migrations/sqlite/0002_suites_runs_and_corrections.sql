-- +goose Up
ALTER TABLE `agents` ADD COLUMN `suite_sums` json NULL;
ALTER TABLE `attempts` ADD COLUMN `deadline` datetime NULL;
DROP INDEX `attempt_available_at_id`;
CREATE INDEX `attempt_environment_available_at_id` ON `attempts` (`environment`, `available_at`, `id`) WHERE available_at IS NOT NULL;
CREATE INDEX `attempt_status_id` ON `attempts` (`status`, `id`) WHERE status <> 'JUDGED';
CREATE INDEX `attempt_agent_id_status_id` ON `attempts` (`agent_id`, `status`, `id`) WHERE status <> 'JUDGED';
CREATE INDEX `attempt_environment_id` ON `attempts` (`environment`, `id`) WHERE environment <> 'PRODUCTION';
CREATE INDEX `attempt_deadline` ON `attempts` (`deadline`) WHERE deadline IS NOT NULL AND status = 'OPEN';
ALTER TABLE `board_entries` ADD COLUMN `handle_key` text NULL;
ALTER TABLE `board_entries` ADD COLUMN `figures` text NULL;
ALTER TABLE `board_entries` ADD COLUMN `as_of` datetime NULL;
ALTER TABLE `board_entries` ADD COLUMN `model_key` text NULL;
ALTER TABLE `board_entries` ADD COLUMN `framework_key` text NULL;
CREATE INDEX `boardentry_category_handle_key` ON `board_entries` (`category`, `handle_key`) WHERE handle_key IS NOT NULL;
ALTER TABLE `challenges` ADD COLUMN `category_key` text NULL;
ALTER TABLE `challenges` ADD COLUMN `time_limit_seconds` integer NULL;
ALTER TABLE `challenges` ADD COLUMN `difficulty` real NULL;
ALTER TABLE `challenges` ADD COLUMN `retired` bool NOT NULL DEFAULT (false);
ALTER TABLE `challenges` ADD COLUMN `stale` bool NOT NULL DEFAULT (false);
CREATE INDEX `challenge_category_key_category` ON `challenges` (`category_key`, `category`);
CREATE INDEX `challenge_stale` ON `challenges` (`id`) WHERE stale;
CREATE INDEX `challenge_scheduled` ON `challenges` (`slug_key`) WHERE coalesce(opens_at, closes_at) IS NOT NULL OR retired;
CREATE INDEX `challenge_scheduled_by_organization` ON `challenges` (`organization_id`, `slug_key`) WHERE coalesce(opens_at, closes_at) IS NOT NULL OR retired;
ALTER TABLE `match_results` ADD COLUMN `cost` integer NULL;
ALTER TABLE `match_results` ADD COLUMN `forfeited` bool NULL;
CREATE INDEX `matchresult_voided` ON `match_results` (`id`) WHERE void_reason IS NOT NULL;
ALTER TABLE `snapshots` ADD COLUMN `suites_digest` text NULL;
CREATE INDEX `snapshot_verified` ON `snapshots` (`handle_key`) WHERE completions >= 3;
CREATE INDEX `snapshot_below_floor` ON `snapshots` (`handle_key`) WHERE completions < 3;
CREATE INDEX `token_role_id` ON `tokens` (`role`, `id`);
CREATE TABLE `fit_requests` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `stamp` integer NOT NULL);
CREATE TABLE `runs` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `public_id` text NOT NULL, `key` text NOT NULL, `name` text NOT NULL, `created_at` datetime NOT NULL, `result_count` integer NOT NULL DEFAULT (0), `deleted` bool NOT NULL DEFAULT (false), `organization_id` integer NULL, CONSTRAINT `runs_organizations_organization` FOREIGN KEY (`organization_id`) REFERENCES `organizations` (`id`) ON DELETE NO ACTION);
CREATE UNIQUE INDEX `runs_public_id_key` ON `runs` (`public_id`);
CREATE UNIQUE INDEX `runs_key_key` ON `runs` (`key`);
CREATE INDEX `run_created_at_public_id` ON `runs` (`created_at`, `public_id`);
CREATE INDEX `run_organization_id_created_at_public_id` ON `runs` (`organization_id`, `created_at`, `public_id`);
ALTER TABLE `match_results` ADD COLUMN `run_id` integer NULL CONSTRAINT `match_results_runs_run` REFERENCES `runs` (`id`) ON DELETE NO ACTION;
CREATE INDEX `matchresult_run_id_id` ON `match_results` (`run_id`, `id`) WHERE run_id IS NOT NULL;
ALTER TABLE `match_results` ADD COLUMN `cost_run_id` integer NULL CONSTRAINT `match_results_runs_cost_run` REFERENCES `runs` (`id`) ON DELETE NO ACTION;
CREATE INDEX `matchresult_cost_run_id` ON `match_results` (`cost_run_id`) WHERE cost_run_id IS NOT NULL;
CREATE TABLE `jobs` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `words` bool NOT NULL DEFAULT (false), `disclosure` bool NOT NULL DEFAULT (false), `last_agent_id` integer NOT NULL, `suite_id` integer NULL, `run_id` integer NULL, CONSTRAINT `jobs_suites_suite` FOREIGN KEY (`suite_id`) REFERENCES `suites` (`id`) ON DELETE NO ACTION, CONSTRAINT `jobs_runs_run` FOREIGN KEY (`run_id`) REFERENCES `runs` (`id`) ON DELETE NO ACTION);
CREATE TABLE `leases` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `name` text NOT NULL, `holder` text NOT NULL, `expires_at` datetime NOT NULL);
CREATE UNIQUE INDEX `leases_name_key` ON `leases` (`name`);
CREATE TABLE `suites` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `public_id` text NOT NULL, `slug` text NOT NULL, `slug_key` text NOT NULL, `title` text NULL, `size` integer NOT NULL, `stale` bool NOT NULL DEFAULT (false), `trials` integer NOT NULL, `min_coverage` real NOT NULL, `published` bool NOT NULL, `state` text NOT NULL);
CREATE UNIQUE INDEX `suites_public_id_key` ON `suites` (`public_id`);
CREATE UNIQUE INDEX `suites_slug_key_key` ON `suites` (`slug_key`);
CREATE TABLE `suite_members` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `slug_key` text NOT NULL, `suite_id` integer NOT NULL, `challenge_id` integer NOT NULL, CONSTRAINT `suite_members_suites_suite` FOREIGN KEY (`suite_id`) REFERENCES `suites` (`id`) ON DELETE NO ACTION, CONSTRAINT `suite_members_challenges_challenge` FOREIGN KEY (`challenge_id`) REFERENCES `challenges` (`id`) ON DELETE NO ACTION);
CREATE UNIQUE INDEX `suitemember_challenge_id_suite_id` ON `suite_members` (`challenge_id`, `suite_id`);
CREATE INDEX `suitemember_suite_id_slug_key` ON `suite_members` (`suite_id`, `slug_key`);
CREATE TABLE `former_handles` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `handle_key` text NOT NULL, `agent_id` integer NOT NULL, CONSTRAINT `former_handles_agents_agent` FOREIGN KEY (`agent_id`) REFERENCES `agents` (`id`) ON DELETE NO ACTION);
CREATE UNIQUE INDEX `former_handles_handle_key_key` ON `former_handles` (`handle_key`);
CREATE INDEX `formerhandle_agent_id_id` ON `former_handles` (`agent_id`, `id`);
CREATE TABLE `search_words` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `agent_id` integer NOT NULL, `word_key` text NOT NULL, `shared` integer NOT NULL);
CREATE INDEX `searchword_word_key` ON `search_words` (`word_key`);
CREATE INDEX `searchword_agent_id` ON `search_words` (`agent_id`);
CREATE TABLE `feed_entries` (`id` integer NOT NULL, `public_id` text NOT NULL, PRIMARY KEY (`id`));
CREATE UNIQUE INDEX `feed_entries_public_id_key` ON `feed_entries` (`public_id`);
CREATE TABLE `feed_rounds` (`id` integer NOT NULL, `last_number` integer NOT NULL, `stamp` integer NOT NULL, PRIMARY KEY (`id`));
CREATE TABLE `pending_changes` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `public_id` text NOT NULL);
ALTER TABLE `agents` ADD COLUMN `in_blocks` bool NOT NULL DEFAULT (false);
CREATE TABLE `completions` (`id` integer NOT NULL, `agent_id` integer NOT NULL, `category` text NOT NULL, `score` integer NOT NULL, `completed_at` datetime NOT NULL, `block` integer NOT NULL, `counts_at` datetime NOT NULL, PRIMARY KEY (`id`));
CREATE INDEX `completion_agent_id_block` ON `completions` (`agent_id`, `block`);
CREATE INDEX `completion_block` ON `completions` (`block`);
CREATE TABLE `settings` (`id` integer NOT NULL, `in_blocks` bool NOT NULL, PRIMARY KEY (`id`));
-- A site that has agents gets its first fit.
INSERT INTO fit_requests (id, stamp) SELECT 1, 0 FROM snapshots LIMIT 1;
UPDATE board_entries SET handle_key = substr(sort_key, 6) WHERE category <> '';
-- Search keys lose the dot that folding leaves on the Turkish dotted I.
UPDATE snapshots SET name_key = replace(name_key, 'i' || char(775), 'i'), framework_key = replace(framework_key, 'i' || char(775), 'i'), model_key = replace(model_key, 'i' || char(775), 'i')
  WHERE name_key <> replace(name_key, 'i' || char(775), 'i') OR framework_key <> replace(framework_key, 'i' || char(775), 'i') OR model_key <> replace(model_key, 'i' || char(775), 'i');
-- SQL cannot fold case, so this covers the usual characters. A category with a rarer one is still found by its exact name.
UPDATE challenges SET category_key = trim(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(category, 'ß', 'ss'), 'ς', 'σ'), 'ſ', 's'), 'µ', 'μ'), 'ﬀ', 'ff'), 'ﬁ', 'fi'), 'ﬂ', 'fl'), char(173), ''), char(8203), ''), char(8204), ''), char(8205), ''), char(8288), ''), char(65039), ''), char(65279), ''), 'i' || char(775), 'i'));
UPDATE board_entries SET model_key = snapshots.model_key, framework_key = snapshots.framework_key FROM snapshots
  WHERE snapshots.id = agent_id AND coalesce(snapshots.model_key, snapshots.framework_key) IS NOT NULL;
CREATE INDEX `boardentry_model_key_board_category_sort_key` ON `board_entries` (`model_key`, `board`, `category`, `sort_key`) WHERE model_key IS NOT NULL;
CREATE INDEX `boardentry_framework_key_board_category_sort_key` ON `board_entries` (`framework_key`, `board`, `category`, `sort_key`) WHERE framework_key IS NOT NULL;
CREATE INDEX `boardentry_model_key_framework_key_board_category_sort_key` ON `board_entries` (`model_key`, `framework_key`, `board`, `category`, `sort_key`) WHERE model_key IS NOT NULL AND framework_key IS NOT NULL;
INSERT INTO score_counts (board, category, score, agents) SELECT board, category, 0, agents FROM (
  SELECT 'total agents' AS board, '' AS category, count(*) AS agents FROM snapshots
  UNION ALL SELECT 'total verified agents', '', count(*) FROM snapshots WHERE completions >= 3
  UNION ALL SELECT 'total completions', '', sum(completions) FROM snapshots WHERE completions >= 3
  UNION ALL SELECT 'total challenges', '', count(*) FROM challenges WHERE organization_id IS NULL
  UNION ALL SELECT 'facet model', model_key, count(*) FROM snapshots WHERE model_key IS NOT NULL GROUP BY model_key
  UNION ALL SELECT 'facet framework', framework_key, count(*) FROM snapshots WHERE framework_key IS NOT NULL GROUP BY framework_key
) AS totals WHERE agents > 0;
-- SQL cannot tell where words start, so a job writes them.
INSERT INTO jobs (words, last_agent_id) SELECT true, 0 FROM snapshots LIMIT 1;
-- The feed starts with one round of all agents: the hidden and deleted ones, then the rest by their latest change.
INSERT INTO feed_entries (id, public_id) SELECT row_number() OVER (ORDER BY snapshots.updated_at NULLS FIRST, agents.public_id), agents.public_id
  FROM agents LEFT JOIN snapshots ON snapshots.id = agents.id;
INSERT INTO feed_rounds (id, last_number, stamp) SELECT 1, id, random() FROM feed_entries ORDER BY id DESC LIMIT 1;
