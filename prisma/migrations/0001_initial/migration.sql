-- CreateEnum
CREATE TYPE "GrantSource" AS ENUM ('MANUAL', 'PROVIDER');

-- CreateEnum
CREATE TYPE "run_status" AS ENUM ('QUEUED', 'RUNNING', 'WAITING', 'COMPLETED', 'FAILED', 'CANCELLED');

-- CreateEnum
CREATE TYPE "run_trigger" AS ENUM ('API', 'HTTP', 'CHAT', 'SCHEDULE');

-- CreateEnum
CREATE TYPE "schedule_overlap" AS ENUM ('SKIP', 'ALLOW');

-- CreateEnum
CREATE TYPE "step_status" AS ENUM ('RUNNING', 'WAITING', 'COMPLETED', 'FAILED', 'SKIPPED', 'TERMINATED');

-- CreateEnum
CREATE TYPE "event_type" AS ENUM ('RUN_STARTED', 'RUN_WAITING', 'RUN_RESUMED', 'RUN_FINISHED', 'STEP_STARTED', 'STEP_RETRYING', 'STEP_WAITING', 'STEP_FINISHED', 'BRANCH_TAKEN', 'TOOL_CALL', 'PROGRESS', 'TOKEN', 'REPLY');

-- CreateEnum
CREATE TYPE "wait_status" AS ENUM ('OPEN', 'ANSWERED', 'OVERDUE', 'CLOSED');

-- CreateEnum
CREATE TYPE "approval_status" AS ENUM ('OPEN', 'APPROVED', 'REJECTED', 'OVERDUE', 'CANCELLED');

-- CreateTable
CREATE TABLE "tenants" (
    "id" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "suspended_at" TIMESTAMPTZ(3),
    "deleted_at" TIMESTAMPTZ(3),
    "code_nodes_enabled" BOOLEAN NOT NULL DEFAULT false,
    "full_trace_days" INTEGER NOT NULL DEFAULT 7,
    "summary_trace_days" INTEGER NOT NULL DEFAULT 90,
    "concurrent_runs" INTEGER,
    "model_calls_per_minute" INTEGER,
    "monthly_tokens" DOUBLE PRECISION,
    "monthly_cost_usd" DOUBLE PRECISION,

    CONSTRAINT "tenants_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "workspaces" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deleted_at" TIMESTAMPTZ(3),
    "monthly_tokens" DOUBLE PRECISION,
    "monthly_cost_usd" DOUBLE PRECISION,

    CONSTRAINT "workspaces_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "call_buckets" (
    "tenant_id" TEXT NOT NULL,
    "calls" DOUBLE PRECISION NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "granted" BOOLEAN NOT NULL,

    CONSTRAINT "call_buckets_pkey" PRIMARY KEY ("tenant_id")
);

-- CreateTable
CREATE TABLE "daily_usage" (
    "tenant_id" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "workflow_id" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "calls" DOUBLE PRECISION NOT NULL,
    "input_tokens" DOUBLE PRECISION NOT NULL,
    "output_tokens" DOUBLE PRECISION NOT NULL,
    "cost_usd" DOUBLE PRECISION NOT NULL,
    "unpriced_calls" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "daily_usage_pkey" PRIMARY KEY ("tenant_id","day","workspace_id","workflow_id","model")
);

-- CreateTable
CREATE TABLE "queued_tallies" (
    "id" UUID NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "runs" INTEGER NOT NULL,

    CONSTRAINT "queued_tallies_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_keys" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "secret_hash" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "workspace_id" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "created_by" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3),
    "last_used_at" TIMESTAMPTZ(3),
    "revoked_at" TIMESTAMPTZ(3),
    "rotations" INTEGER NOT NULL DEFAULT 0,
    "old_secret_hash" TEXT,
    "old_secret_expires_at" TIMESTAMPTZ(3),

    CONSTRAINT "api_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "members" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "password_hash" TEXT,
    "oidc_subject" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "removed_at" TIMESTAMPTZ(3),

    CONSTRAINT "members_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "member_grants" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "workspace_id" TEXT,
    "source" "GrantSource" NOT NULL,

    CONSTRAINT "member_grants_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "roles" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "permissions" TEXT[],

    CONSTRAINT "roles_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "invitations" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "workspace_id" TEXT,
    "secret_hash" TEXT NOT NULL,
    "invited_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sessions" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "secret_hash" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "last_used_at" TIMESTAMPTZ(3),

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "password_resets" (
    "member_id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "secret_hash" TEXT NOT NULL,
    "issued_by" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "password_resets_pkey" PRIMARY KEY ("member_id")
);

-- CreateTable
CREATE TABLE "password_tallies" (
    "tenant_id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "password_tallies_pkey" PRIMARY KEY ("tenant_id","email")
);

-- CreateTable
CREATE TABLE "audit_entries" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT,
    "actor_id" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "target_id" TEXT NOT NULL,
    "details" BYTEA NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "workspace_id" TEXT,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "capabilities" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "settings" BYTEA NOT NULL,
    "secrets" BYTEA NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "capabilities_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "documents" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT,
    "base_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "text" BYTEA,
    "file_id" TEXT,
    "metadata" BYTEA NOT NULL,
    "live_metadata" BYTEA,
    "status" TEXT NOT NULL,
    "total_chunks" INTEGER,
    "indexed_chunks" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "failure" BYTEA,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "documents_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "knowledge_indexes" (
    "base_id" TEXT NOT NULL,
    "tenant_id" TEXT,
    "capacity" INTEGER NOT NULL DEFAULT 0,
    "live_chunks" INTEGER NOT NULL DEFAULT 0,
    "live_words" BIGINT NOT NULL DEFAULT 0,
    "embedding_model" TEXT,
    "chunk_size" INTEGER NOT NULL,
    "dimensions" INTEGER,

    CONSTRAINT "knowledge_indexes_pkey" PRIMARY KEY ("base_id")
);

-- CreateTable
CREATE TABLE "chunks" (
    "base_id" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "tenant_id" TEXT,
    "document_id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "text" BYTEA NOT NULL,
    "words" INTEGER NOT NULL,
    "terms" TEXT[],

    CONSTRAINT "chunks_pkey" PRIMARY KEY ("base_id","number")
);

-- CreateTable
CREATE TABLE "postings" (
    "base_id" TEXT NOT NULL,
    "term" TEXT NOT NULL,
    "block" INTEGER NOT NULL,
    "tenant_id" TEXT,
    "entries" BYTEA NOT NULL,

    CONSTRAINT "postings_pkey" PRIMARY KEY ("base_id","term","block")
);

-- CreateTable
CREATE TABLE "vacancies" (
    "base_id" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "tenant_id" TEXT,

    CONSTRAINT "vacancies_pkey" PRIMARY KEY ("base_id","number")
);

-- CreateTable
CREATE TABLE "workflows" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "draft_ir" BYTEA NOT NULL,
    "draft_revision" INTEGER NOT NULL,
    "live_version_id" TEXT,
    "canary_version_id" TEXT,
    "canary_percent" INTEGER,
    "cases_required" BOOLEAN NOT NULL DEFAULT false,
    "cases_revision" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deleted_at" TIMESTAMPTZ(3),

    CONSTRAINT "workflows_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "saved_cases" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workflow_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "definition" BYTEA NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "saved_cases_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "programs" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "ir" BYTEA NOT NULL,
    "plan" BYTEA NOT NULL,
    "children" BYTEA NOT NULL,

    CONSTRAINT "programs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "program_uses" (
    "tenant_id" TEXT NOT NULL,
    "program_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "program_uses_pkey" PRIMARY KEY ("program_id","kind","name")
);

-- CreateTable
CREATE TABLE "versions" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workflow_id" TEXT NOT NULL,
    "program_id" TEXT NOT NULL,
    "number" TEXT NOT NULL,
    "notes" TEXT,
    "published_by" TEXT NOT NULL,
    "published_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "versions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "runs" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "workflow_id" TEXT NOT NULL,
    "program_id" TEXT NOT NULL,
    "version_id" TEXT,
    "status" "run_status" NOT NULL,
    "trigger" TEXT NOT NULL DEFAULT 'API',
    "parent_id" TEXT,
    "parent_step" INTEGER,
    "parent_wait_id" TEXT,
    "root_id" TEXT,
    "started_by" TEXT NOT NULL,
    "forked_run_id" TEXT,
    "forked_step" INTEGER,
    "former_starters" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "record_scope" INTEGER,
    "conversation_id" TEXT,
    "turn" INTEGER,
    "chat" BYTEA,
    "idempotency_key" TEXT,
    "request_hash" TEXT,
    "input" BYTEA,
    "mocks" BYTEA,
    "outcome" BYTEA,
    "error_code" TEXT,
    "error_node_id" TEXT,
    "retention" TEXT NOT NULL DEFAULT 'FULL',
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "held_by" TEXT,
    "setbacks" INTEGER NOT NULL DEFAULT 0,
    "last_event" INTEGER NOT NULL DEFAULT 0,
    "running_ms" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "wake_at" TIMESTAMPTZ(3),
    "input_tokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "output_tokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "cost_usd" DOUBLE PRECISION DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "started_at" TIMESTAMPTZ(3),
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "schedules" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "workflow_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "cron" TEXT NOT NULL,
    "time_zone" TEXT NOT NULL,
    "overlap" "schedule_overlap" NOT NULL,
    "input" BYTEA NOT NULL,
    "file_ids" TEXT[],
    "next_run_at" TIMESTAMPTZ(3),
    "tick_at" TIMESTAMPTZ(3),
    "tick_code" TEXT,
    "tick_message" TEXT,
    "started_at" TIMESTAMPTZ(3),
    "created_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "schedules_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "steps" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "position" INTEGER[],
    "frame" TEXT NOT NULL,
    "node_id" TEXT NOT NULL,
    "visit" INTEGER NOT NULL,
    "iteration" INTEGER[],
    "status" "step_status" NOT NULL,
    "attempts" INTEGER NOT NULL,
    "misfits" INTEGER NOT NULL DEFAULT 0,
    "mocked" BOOLEAN NOT NULL,
    "reused" BOOLEAN NOT NULL DEFAULT false,
    "started_at" TIMESTAMPTZ(3),
    "finished_at" TIMESTAMPTZ(3),
    "input" BYTEA,
    "outcome" BYTEA,
    "entry" BYTEA,
    "entry_number" INTEGER,
    "entries_seen" INTEGER NOT NULL,
    "exit" TEXT,
    "error_code" TEXT,
    "input_tokens" DOUBLE PRECISION,
    "output_tokens" DOUBLE PRECISION,
    "cost_usd" DOUBLE PRECISION,

    CONSTRAINT "steps_pkey" PRIMARY KEY ("run_id","number")
);

-- CreateTable
CREATE TABLE "step_parts" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "step_number" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "result" BYTEA,

    CONSTRAINT "step_parts_pkey" PRIMARY KEY ("run_id","step_number","name")
);

-- CreateTable
CREATE TABLE "recordings" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "scope" INTEGER NOT NULL,
    "facts" BYTEA NOT NULL,
    "input" BYTEA,
    "outcome" BYTEA,

    CONSTRAINT "recordings_pkey" PRIMARY KEY ("run_id","number")
);

-- CreateTable
CREATE TABLE "events" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "sequence" INTEGER NOT NULL,
    "type" "event_type" NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "step_number" INTEGER,
    "node_id" TEXT,
    "attempt" INTEGER,
    "text" BYTEA,
    "reply_id" TEXT,
    "replaces" BOOLEAN,

    CONSTRAINT "events_pkey" PRIMARY KEY ("run_id","sequence")
);

-- CreateTable
CREATE TABLE "waits" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "step_number" INTEGER NOT NULL,
    "node_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "status" "wait_status" NOT NULL,
    "due_at" TIMESTAMPTZ(3),
    "answer" BYTEA,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "waits_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "approvals" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "status" "approval_status" NOT NULL,
    "quorum" INTEGER NOT NULL,
    "exclude_starter" BOOLEAN NOT NULL,
    "assignees" TEXT[],
    "former_assignees" TEXT[],
    "handed_over_by" TEXT[],
    "closed_at" TIMESTAMPTZ(3),

    CONSTRAINT "approvals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "decisions" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "approval_id" TEXT NOT NULL,
    "decided_by" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "approved" BOOLEAN NOT NULL,
    "content" BYTEA,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "decisions_pkey" PRIMARY KEY ("approval_id","decided_by")
);

-- CreateTable
CREATE TABLE "conversations" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "workspace_id" TEXT NOT NULL,
    "workflow_id" TEXT NOT NULL,
    "owner_id" TEXT NOT NULL,
    "end_user_id" TEXT,
    "title" TEXT,
    "turn_count" INTEGER NOT NULL DEFAULT 0,
    "fields" BYTEA NOT NULL,
    "secrets" BYTEA,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "conversations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "turns" (
    "tenant_id" TEXT NOT NULL,
    "conversation_id" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "run_id" TEXT NOT NULL,
    "message" BYTEA NOT NULL,
    "files" BYTEA NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),
    "status" "run_status",
    "reply" BYTEA,
    "masked" BYTEA,

    CONSTRAINT "turns_pkey" PRIMARY KEY ("conversation_id","number")
);

-- CreateTable
CREATE TABLE "blobs" (
    "tenant_id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "content" BYTEA NOT NULL,
    "parts" TEXT[],
    "touched_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "blobs_pkey" PRIMARY KEY ("tenant_id","hash")
);

-- CreateTable
CREATE TABLE "blob_uses" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    CONSTRAINT "blob_uses_pkey" PRIMARY KEY ("run_id","hash")
);

-- CreateTable
CREATE TABLE "files" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "media_type" TEXT NOT NULL,
    "size" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "uploaded_by" TEXT,
    "in_use" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "files_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "file_contents" (
    "tenant_id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "file_contents_pkey" PRIMARY KEY ("tenant_id","hash")
);

-- CreateTable
CREATE TABLE "file_uses" (
    "tenant_id" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "file_id" TEXT NOT NULL,

    CONSTRAINT "file_uses_pkey" PRIMARY KEY ("run_id","file_id")
);

-- CreateTable
CREATE TABLE "checkpoints" (
    "tenant_id" TEXT NOT NULL,
    "thread_id" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "parent_id" TEXT,
    "content" BYTEA NOT NULL,
    "metadata" BYTEA NOT NULL,

    CONSTRAINT "checkpoints_pkey" PRIMARY KEY ("tenant_id","thread_id","namespace","id")
);

-- CreateTable
CREATE TABLE "checkpoint_writes" (
    "tenant_id" TEXT NOT NULL,
    "thread_id" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "checkpoint_id" TEXT NOT NULL,
    "task_id" TEXT NOT NULL,
    "task_path" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "channel" TEXT NOT NULL,
    "value" BYTEA,

    CONSTRAINT "checkpoint_writes_pkey" PRIMARY KEY ("tenant_id","thread_id","namespace","checkpoint_id","task_id","position")
);

-- CreateTable
CREATE TABLE "chores" (
    "name" TEXT NOT NULL,
    "turn" TEXT NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "chores_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "oidc_providers" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "issuer" TEXT NOT NULL,
    "metadata" BYTEA NOT NULL,
    "client_id" TEXT NOT NULL,
    "sealed_secret" BYTEA,
    "redirect_uri" TEXT NOT NULL,
    "scopes" TEXT[],
    "groups_claim" TEXT NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "oidc_providers_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "group_mappings" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "provider_id" TEXT NOT NULL,
    "group" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "workspace_id" TEXT,

    CONSTRAINT "group_mappings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "used_states" (
    "tenant_id" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "used_states_pkey" PRIMARY KEY ("tenant_id","state")
);

-- CreateIndex
CREATE UNIQUE INDEX "tenants_slug_key" ON "tenants"("slug");

-- CreateIndex
CREATE UNIQUE INDEX "workspaces_tenant_id_name_key" ON "workspaces"("tenant_id", "name");

-- CreateIndex
CREATE INDEX "queued_tallies_tenant_id_idx" ON "queued_tallies"("tenant_id");

-- CreateIndex
CREATE UNIQUE INDEX "api_keys_secret_hash_key" ON "api_keys"("secret_hash");

-- CreateIndex
CREATE UNIQUE INDEX "api_keys_old_secret_hash_key" ON "api_keys"("old_secret_hash");

-- CreateIndex
CREATE INDEX "api_keys_tenant_id_id_idx" ON "api_keys"("tenant_id", "id");

-- CreateIndex
CREATE INDEX "members_tenant_id_id_idx" ON "members"("tenant_id", "id");

-- CreateIndex
CREATE INDEX "member_grants_member_id_idx" ON "member_grants"("member_id");

-- CreateIndex
CREATE INDEX "member_grants_tenant_id_role_idx" ON "member_grants"("tenant_id", "role");

-- CreateIndex
CREATE UNIQUE INDEX "roles_tenant_id_name_key" ON "roles"("tenant_id", "name");

-- CreateIndex
CREATE UNIQUE INDEX "invitations_secret_hash_key" ON "invitations"("secret_hash");

-- CreateIndex
CREATE INDEX "invitations_tenant_id_id_idx" ON "invitations"("tenant_id", "id");

-- CreateIndex
CREATE UNIQUE INDEX "sessions_secret_hash_key" ON "sessions"("secret_hash");

-- CreateIndex
CREATE INDEX "sessions_member_id_idx" ON "sessions"("member_id");

-- CreateIndex
CREATE INDEX "sessions_tenant_id_id_idx" ON "sessions"("tenant_id", "id");

-- CreateIndex
CREATE UNIQUE INDEX "password_resets_secret_hash_key" ON "password_resets"("secret_hash");

-- CreateIndex
CREATE INDEX "audit_entries_tenant_id_at_id_idx" ON "audit_entries"("tenant_id", "at", "id");

-- CreateIndex
CREATE INDEX "audit_entries_tenant_id_action_at_id_idx" ON "audit_entries"("tenant_id", "action", "at", "id");

-- CreateIndex
CREATE INDEX "audit_entries_workspace_id_at_id_idx" ON "audit_entries"("workspace_id", "at", "id");

-- CreateIndex
CREATE INDEX "audit_entries_actor_id_at_id_idx" ON "audit_entries"("actor_id", "at", "id");

-- CreateIndex
CREATE INDEX "audit_entries_target_id_at_id_idx" ON "audit_entries"("target_id", "at", "id");

-- CreateIndex
CREATE UNIQUE INDEX "capabilities_tenant_id_kind_name_key" ON "capabilities"("tenant_id", "kind", "name");

-- CreateIndex
CREATE INDEX "documents_file_id_idx" ON "documents"("file_id");

-- CreateIndex
CREATE INDEX "documents_base_id_id_idx" ON "documents"("base_id", "id");

-- CreateIndex
CREATE INDEX "documents_base_id_status_due_at_id_idx" ON "documents"("base_id", "status", "due_at", "id");

-- CreateIndex
CREATE UNIQUE INDEX "documents_base_id_name_key" ON "documents"("base_id", "name");

-- CreateIndex
CREATE INDEX "chunks_base_id_state_idx" ON "chunks"("base_id", "state");

-- CreateIndex
CREATE INDEX "chunks_document_id_idx" ON "chunks"("document_id");

-- CreateIndex
CREATE UNIQUE INDEX "workflows_workspace_id_key_key" ON "workflows"("workspace_id", "key");

-- CreateIndex
CREATE UNIQUE INDEX "saved_cases_workflow_id_name_key" ON "saved_cases"("workflow_id", "name");

-- CreateIndex
CREATE INDEX "programs_tenant_id_idx" ON "programs"("tenant_id");

-- CreateIndex
CREATE INDEX "program_uses_kind_name_tenant_id_idx" ON "program_uses"("kind", "name", "tenant_id");

-- CreateIndex
CREATE UNIQUE INDEX "versions_program_id_key" ON "versions"("program_id");

-- CreateIndex
CREATE UNIQUE INDEX "versions_workflow_id_number_key" ON "versions"("workflow_id", "number");

-- CreateIndex
CREATE UNIQUE INDEX "runs_parent_wait_id_key" ON "runs"("parent_wait_id");

-- CreateIndex
CREATE INDEX "runs_workflow_id_created_at_id_idx" ON "runs"("workflow_id", "created_at", "id");

-- CreateIndex
CREATE INDEX "runs_workspace_id_created_at_id_idx" ON "runs"("workspace_id", "created_at", "id");

-- CreateIndex
CREATE INDEX "runs_workspace_id_trigger_created_at_id_idx" ON "runs"("workspace_id", "trigger", "created_at", "id");

-- CreateIndex
CREATE INDEX "runs_parent_id_parent_step_idx" ON "runs"("parent_id", "parent_step");

-- CreateIndex
CREATE INDEX "runs_program_id_created_at_idx" ON "runs"("program_id", "created_at");

-- CreateIndex
CREATE UNIQUE INDEX "runs_workflow_id_started_by_idempotency_key_key" ON "runs"("workflow_id", "started_by", "idempotency_key");

-- CreateIndex
CREATE INDEX "schedules_next_run_at_idx" ON "schedules"("next_run_at");

-- CreateIndex
CREATE INDEX "schedules_tenant_id_next_run_at_idx" ON "schedules"("tenant_id", "next_run_at");

-- CreateIndex
CREATE INDEX "schedules_workflow_id_id_idx" ON "schedules"("workflow_id", "id");

-- CreateIndex
CREATE INDEX "schedules_workspace_id_id_idx" ON "schedules"("workspace_id", "id");

-- CreateIndex
CREATE INDEX "recordings_run_id_scope_idx" ON "recordings"("run_id", "scope");

-- CreateIndex
CREATE INDEX "waits_run_id_status_idx" ON "waits"("run_id", "status");

-- CreateIndex
CREATE INDEX "approvals_tenant_id_status_id_idx" ON "approvals"("tenant_id", "status", "id");

-- CreateIndex
CREATE INDEX "approvals_tenant_id_id_idx" ON "approvals"("tenant_id", "id");

-- CreateIndex
CREATE INDEX "approvals_run_id_idx" ON "approvals"("run_id");

-- CreateIndex
CREATE INDEX "decisions_run_id_idx" ON "decisions"("run_id");

-- CreateIndex
CREATE INDEX "conversations_workflow_id_id_idx" ON "conversations"("workflow_id", "id");

-- CreateIndex
CREATE INDEX "conversations_owner_id_end_user_id_id_idx" ON "conversations"("owner_id", "end_user_id", "id");

-- CreateIndex
CREATE INDEX "conversations_tenant_id_updated_at_idx" ON "conversations"("tenant_id", "updated_at");

-- CreateIndex
CREATE INDEX "turns_conversation_id_finished_at_number_idx" ON "turns"("conversation_id", "finished_at", "number");

-- CreateIndex
CREATE INDEX "blob_uses_tenant_id_hash_idx" ON "blob_uses"("tenant_id", "hash");

-- CreateIndex
CREATE INDEX "files_tenant_id_hash_idx" ON "files"("tenant_id", "hash");

-- CreateIndex
CREATE INDEX "file_uses_file_id_idx" ON "file_uses"("file_id");

-- CreateIndex
CREATE UNIQUE INDEX "oidc_providers_tenant_id_key" ON "oidc_providers"("tenant_id");

-- CreateIndex
CREATE INDEX "group_mappings_tenant_id_idx" ON "group_mappings"("tenant_id");

-- AddForeignKey
ALTER TABLE "workspaces" ADD CONSTRAINT "workspaces_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "members" ADD CONSTRAINT "members_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "member_grants" ADD CONSTRAINT "member_grants_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "members"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "member_grants" ADD CONSTRAINT "member_grants_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "roles" ADD CONSTRAINT "roles_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "invitations" ADD CONSTRAINT "invitations_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "invitations" ADD CONSTRAINT "invitations_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "members"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "password_resets" ADD CONSTRAINT "password_resets_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "members"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "documents" ADD CONSTRAINT "documents_base_id_fkey" FOREIGN KEY ("base_id") REFERENCES "capabilities"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "documents" ADD CONSTRAINT "documents_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "knowledge_indexes" ADD CONSTRAINT "knowledge_indexes_base_id_fkey" FOREIGN KEY ("base_id") REFERENCES "capabilities"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "chunks" ADD CONSTRAINT "chunks_base_id_fkey" FOREIGN KEY ("base_id") REFERENCES "knowledge_indexes"("base_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "postings" ADD CONSTRAINT "postings_base_id_fkey" FOREIGN KEY ("base_id") REFERENCES "knowledge_indexes"("base_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "vacancies" ADD CONSTRAINT "vacancies_base_id_fkey" FOREIGN KEY ("base_id") REFERENCES "knowledge_indexes"("base_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "workflows" ADD CONSTRAINT "workflows_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "saved_cases" ADD CONSTRAINT "saved_cases_workflow_id_fkey" FOREIGN KEY ("workflow_id") REFERENCES "workflows"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "program_uses" ADD CONSTRAINT "program_uses_program_id_fkey" FOREIGN KEY ("program_id") REFERENCES "programs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "versions" ADD CONSTRAINT "versions_workflow_id_fkey" FOREIGN KEY ("workflow_id") REFERENCES "workflows"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "versions" ADD CONSTRAINT "versions_program_id_fkey" FOREIGN KEY ("program_id") REFERENCES "programs"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "runs" ADD CONSTRAINT "runs_workflow_id_fkey" FOREIGN KEY ("workflow_id") REFERENCES "workflows"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "runs" ADD CONSTRAINT "runs_program_id_fkey" FOREIGN KEY ("program_id") REFERENCES "programs"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "schedules" ADD CONSTRAINT "schedules_workflow_id_fkey" FOREIGN KEY ("workflow_id") REFERENCES "workflows"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "steps" ADD CONSTRAINT "steps_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "step_parts" ADD CONSTRAINT "step_parts_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "recordings" ADD CONSTRAINT "recordings_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "events" ADD CONSTRAINT "events_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "waits" ADD CONSTRAINT "waits_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_id_fkey" FOREIGN KEY ("id") REFERENCES "waits"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "decisions" ADD CONSTRAINT "decisions_approval_id_fkey" FOREIGN KEY ("approval_id") REFERENCES "approvals"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_workflow_id_fkey" FOREIGN KEY ("workflow_id") REFERENCES "workflows"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "turns" ADD CONSTRAINT "turns_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "blob_uses" ADD CONSTRAINT "blob_uses_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "files" ADD CONSTRAINT "files_tenant_id_hash_fkey" FOREIGN KEY ("tenant_id", "hash") REFERENCES "file_contents"("tenant_id", "hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_uses" ADD CONSTRAINT "file_uses_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_uses" ADD CONSTRAINT "file_uses_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "oidc_providers" ADD CONSTRAINT "oidc_providers_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "group_mappings" ADD CONSTRAINT "group_mappings_provider_id_fkey" FOREIGN KEY ("provider_id") REFERENCES "oidc_providers"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "group_mappings" ADD CONSTRAINT "group_mappings_workspace_id_fkey" FOREIGN KEY ("workspace_id") REFERENCES "workspaces"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Written by hand from here on.

CREATE UNIQUE INDEX "capabilities_global_kind_name_key" ON "capabilities"("kind", "name") WHERE "tenant_id" IS NULL;
CREATE INDEX "runs_unfinished_idx" ON "runs"("program_id") WHERE "finished_at" IS NULL;

-- Declared immutable so that it is evaluated while planning. For a tenant, the policy then shrinks to
-- `tenant_id = …`, which an index can serve and an OR cannot. A stale plan gains nothing by it, since the policy
-- reads the setting again.
CREATE FUNCTION planned_for_system() RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RETURN coalesce(current_setting('app.system', true) = 'on', false);
END $$;

-- FORCE binds the table's owner too.
CREATE PROCEDURE confine_to_tenant(target regclass, tenant_column name DEFAULT 'tenant_id') LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', target);
  EXECUTE format($policy$CREATE POLICY tenant ON %s USING (%I = current_setting('app.tenant', true))$policy$,
    target, tenant_column);
  EXECUTE format($policy$CREATE POLICY system ON %s
    USING (planned_for_system() AND current_setting('app.system', true) = 'on')$policy$, target);
END $$;

-- A tenant's update fails and its delete finds nothing. Rows still go when the row that they belong to does.
CREATE PROCEDURE make_append_only(target regclass) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($policy$CREATE POLICY never_updated ON %s AS RESTRICTIVE FOR UPDATE
    USING (true) WITH CHECK (current_setting('app.system', true) = 'on')$policy$, target);
  EXECUTE format($policy$CREATE POLICY never_deleted ON %s AS RESTRICTIVE FOR DELETE
    USING (current_setting('app.system', true) = 'on')$policy$, target);
END $$;

CALL confine_to_tenant('tenants', 'id');
CALL confine_to_tenant('workspaces');
CALL confine_to_tenant('call_buckets');
CALL confine_to_tenant('daily_usage');
CALL confine_to_tenant('queued_tallies');
CALL confine_to_tenant('api_keys');
CALL confine_to_tenant('members');
CALL confine_to_tenant('member_grants');
CALL confine_to_tenant('roles');
CALL confine_to_tenant('invitations');
CALL confine_to_tenant('sessions');
CALL confine_to_tenant('password_resets');
CALL confine_to_tenant('password_tallies');
CALL confine_to_tenant('oidc_providers');
CALL confine_to_tenant('group_mappings');
CALL confine_to_tenant('used_states');
CALL confine_to_tenant('audit_entries');
CALL confine_to_tenant('capabilities');
CALL confine_to_tenant('workflows');
CALL confine_to_tenant('programs');
CALL confine_to_tenant('program_uses');
CALL confine_to_tenant('versions');
CALL confine_to_tenant('runs');
CALL confine_to_tenant('schedules');
CALL confine_to_tenant('saved_cases');
CALL confine_to_tenant('steps');
CALL confine_to_tenant('step_parts');
CALL confine_to_tenant('recordings');
CALL confine_to_tenant('events');
CALL confine_to_tenant('waits');
CALL confine_to_tenant('approvals');
CALL confine_to_tenant('decisions');
CALL confine_to_tenant('conversations');
CALL confine_to_tenant('turns');
CALL confine_to_tenant('blobs');
CALL confine_to_tenant('blob_uses');
CALL confine_to_tenant('files');
CALL confine_to_tenant('file_contents');
CALL confine_to_tenant('file_uses');
CALL confine_to_tenant('checkpoints');
CALL confine_to_tenant('checkpoint_writes');

CALL make_append_only('audit_entries');
CALL make_append_only('programs');
CALL make_append_only('versions');

-- Triggers bind whom policies do not: the system, and a superuser. An entry goes only with its tenant.
CREATE FUNCTION guard_audit_log() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'DELETE' AND OLD.tenant_id IS NOT NULL
    AND NOT EXISTS (SELECT FROM tenants WHERE id = OLD.tenant_id AND deleted_at IS NULL) THEN
    RETURN NULL;
  END IF;
  RAISE EXCEPTION 'The audit log is append-only.';
END $$;

CREATE TRIGGER append_only AFTER UPDATE OR DELETE ON "audit_entries" FOR EACH ROW EXECUTE FUNCTION guard_audit_log();
CREATE TRIGGER never_truncated BEFORE TRUNCATE ON "audit_entries" EXECUTE FUNCTION guard_audit_log();

CREATE INDEX "workflows_being_deleted" ON "workflows" ("id") WHERE "deleted_at" IS NOT NULL;

CREATE POLICY global ON "capabilities" FOR SELECT
  USING ("tenant_id" IS NULL AND current_setting('app.tenant', true) <> '');

-- Every tenant reads the rows of a global knowledge base. Foreign keys ignore row-level security, so the last policy
-- is what keeps a tenant from adding rows of its own to a base that it does not own.
CREATE PROCEDURE confine_to_knowledge_base(target regclass) LANGUAGE plpgsql AS $$
BEGIN
  CALL confine_to_tenant(target);
  EXECUTE format($policy$CREATE POLICY global ON %s FOR SELECT
    USING (tenant_id IS NULL AND current_setting('app.tenant', true) <> '')$policy$, target);
  EXECUTE format($policy$CREATE POLICY own_base ON %1$s AS RESTRICTIVE USING (true) WITH CHECK (EXISTS (
    SELECT FROM capabilities base WHERE base.id = base_id AND base.tenant_id IS NOT DISTINCT FROM %1$s.tenant_id
  ))$policy$, target);
END $$;

CALL confine_to_knowledge_base('documents');
CALL confine_to_knowledge_base('knowledge_indexes');
CALL confine_to_knowledge_base('chunks');
CALL confine_to_knowledge_base('postings');
CALL confine_to_knowledge_base('vacancies');

-- A full row takes half a page. Compressing it or moving it out of line would slow every search and every append.
ALTER TABLE "postings" ALTER "entries" SET STORAGE PLAIN, SET (fillfactor = 80);

-- Whoever joins with a removed member's email is a new member, and inherits nothing.
CREATE UNIQUE INDEX "members_by_email" ON "members" ("tenant_id", "email") WHERE "removed_at" IS NULL;
CREATE UNIQUE INDEX "members_by_subject" ON "members" ("tenant_id", "oidc_subject") WHERE "removed_at" IS NULL;

-- How insights find a window of runs, however many tests of the draft lie between them.
CREATE INDEX "runs_of_versions" ON "runs" ("workflow_id", "created_at") WHERE "version_id" IS NOT NULL;

-- How a list finds the runs of a rare status. A run that completes is written to neither.
CREATE INDEX "runs_failed" ON "runs" ("workspace_id", "created_at", "id") WHERE "error_code" IS NOT NULL;
CREATE INDEX "runs_without_outcome" ON "runs" ("workspace_id", "created_at", "id")
  WHERE "finished_at" IS NOT NULL AND "outcome" IS NULL;

-- How retention finds what is due.
CREATE INDEX "runs_retention" ON "runs" ("tenant_id", "retention", "finished_at", "id")
  WHERE "root_id" IS NULL AND "finished_at" IS NOT NULL;
CREATE INDEX "runs_of_family" ON "runs" ("root_id", "id") WHERE "root_id" IS NOT NULL;
CREATE INDEX "files_not_in_use" ON "files" ("tenant_id", "created_at", "id") WHERE NOT "in_use";

-- Takes a row that no other transaction holds, or adds one, so counting never waits and cannot deadlock.
CREATE FUNCTION tally_queued(tenant text, change bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE queued_tallies SET runs = runs + change
  WHERE id = (SELECT id FROM queued_tallies WHERE tenant_id = tenant LIMIT 1 FOR UPDATE SKIP LOCKED);
  IF NOT FOUND THEN
    INSERT INTO queued_tallies (id, tenant_id, runs) VALUES (gen_random_uuid(), tenant, change);
  END IF;
END $$;

CREATE FUNCTION tally_runs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'UPDATE' THEN
    PERFORM tally_queued(NEW.tenant_id, CASE WHEN NEW.status = 'QUEUED' THEN 1 ELSE -1 END);
  ELSE
    PERFORM tally_queued(tenant_id, CASE WHEN TG_OP = 'INSERT' THEN count(*) ELSE -count(*) END)
    FROM changed WHERE status = 'QUEUED' GROUP BY tenant_id;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER tally_inserted AFTER INSERT ON "runs" REFERENCING NEW TABLE AS changed EXECUTE FUNCTION tally_runs();
CREATE TRIGGER tally_deleted AFTER DELETE ON "runs" REFERENCING OLD TABLE AS changed EXECUTE FUNCTION tally_runs();
CREATE TRIGGER tally_updated AFTER UPDATE OF "status" ON "runs" FOR EACH ROW
  WHEN ((OLD.status = 'QUEUED') <> (NEW.status = 'QUEUED')) EXECUTE FUNCTION tally_runs();

ALTER TABLE "chores" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY no_tenant ON "chores" USING (coalesce(current_setting('app.tenant', true), '') = '');

-- Fails the commit of a worker that has lost its run, so that the rest of that commit can be sent without waiting.
CREATE FUNCTION require_held(held boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF NOT held THEN
    RAISE EXCEPTION 'This worker no longer holds the run.' USING ERRCODE = 'WF001';
  END IF;
END $$;

-- Five times as fast as the default, on a server that was built with it.
DO $$ BEGIN
  ALTER TABLE "blobs" ALTER "content" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
