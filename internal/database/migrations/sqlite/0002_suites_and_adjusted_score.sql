-- +goose Up
ALTER TABLE `agents` ADD COLUMN `suite_sums` json NULL;
ALTER TABLE `attempts` ADD COLUMN `deadline` datetime NULL;
CREATE INDEX `attempt_deadline` ON `attempts` (`deadline`) WHERE deadline IS NOT NULL AND status = 'OPEN';
ALTER TABLE `board_entries` ADD COLUMN `figures` text NULL;
ALTER TABLE `board_entries` ADD COLUMN `as_of` datetime NULL;
ALTER TABLE `challenges` ADD COLUMN `time_limit_seconds` integer NULL;
ALTER TABLE `challenges` ADD COLUMN `difficulty` real NULL;
ALTER TABLE `match_results` ADD COLUMN `cost` integer NULL;
ALTER TABLE `match_results` ADD COLUMN `forfeited` bool NULL;
ALTER TABLE `snapshots` ADD COLUMN `suites_digest` text NULL;
CREATE TABLE `fit_requests` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `stamp` integer NOT NULL);
CREATE TABLE `jobs` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `last_agent_id` integer NOT NULL, `suite_id` integer NOT NULL, CONSTRAINT `jobs_suites_suite` FOREIGN KEY (`suite_id`) REFERENCES `suites` (`id`) ON DELETE NO ACTION);
CREATE TABLE `leases` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `name` text NOT NULL, `holder` text NOT NULL, `expires_at` datetime NOT NULL);
CREATE UNIQUE INDEX `leases_name_key` ON `leases` (`name`);
CREATE TABLE `suites` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `public_id` text NOT NULL, `slug` text NOT NULL, `slug_key` text NOT NULL, `title` text NULL, `size` integer NOT NULL, `trials` integer NOT NULL, `min_coverage` real NOT NULL, `published` bool NOT NULL, `state` text NOT NULL);
CREATE UNIQUE INDEX `suites_public_id_key` ON `suites` (`public_id`);
CREATE UNIQUE INDEX `suites_slug_key_key` ON `suites` (`slug_key`);
CREATE TABLE `suite_members` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `slug_key` text NOT NULL, `suite_id` integer NOT NULL, `challenge_id` integer NOT NULL, CONSTRAINT `suite_members_suites_suite` FOREIGN KEY (`suite_id`) REFERENCES `suites` (`id`) ON DELETE NO ACTION, CONSTRAINT `suite_members_challenges_challenge` FOREIGN KEY (`challenge_id`) REFERENCES `challenges` (`id`) ON DELETE NO ACTION);
CREATE UNIQUE INDEX `suitemember_challenge_id_suite_id` ON `suite_members` (`challenge_id`, `suite_id`);
CREATE INDEX `suitemember_suite_id_slug_key` ON `suite_members` (`suite_id`, `slug_key`);
-- A site that has agents gets its first fit.
INSERT INTO fit_requests (id, stamp) SELECT 1, 0 FROM snapshots LIMIT 1;
