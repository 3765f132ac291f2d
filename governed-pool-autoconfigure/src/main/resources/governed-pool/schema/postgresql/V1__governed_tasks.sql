create table if not exists governed_task (
	id varchar(36) collate "C" primary key,
	application varchar(200) collate "C" not null,
	name varchar(100) collate "C" not null,
	pool varchar(64) collate "C" not null,
	arguments text not null,
	context text not null,
	submitted_at bigint not null,
	attempts integer not null,
	last_error text,
	owner varchar(36) collate "C",
	due_at bigint
);

create index if not exists governed_task_due on governed_task (application, name, pool, due_at);

create table if not exists governed_task_schema (version integer primary key);

insert into governed_task_schema (version) values (1) on conflict do nothing;
