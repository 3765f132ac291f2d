create table if not exists governed_task (
	id varchar(36) primary key,
	application varchar(200) not null,
	name varchar(100) not null,
	pool varchar(64) not null,
	arguments mediumtext not null,
	context mediumtext not null,
	submitted_at bigint not null,
	attempts integer not null,
	last_error text,
	owner varchar(36),
	due_at bigint,
	index governed_task_due (application, name, pool, due_at)
) engine = InnoDB character set utf8mb4 collate utf8mb4_bin;

create table if not exists governed_task_schema (version integer primary key) engine = InnoDB;

insert into governed_task_schema (version) values (1) on duplicate key update version = version;
