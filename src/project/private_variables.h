/* project/private_variables.h: the secrets that an app gets from its environment, and may log. */
#pragma once

/* Has the value masked if it is private. */
void wt_mask_variable(const char *name, const char *value);

/* The same for each variable of this process's environment. */
void wt_mask_environment(void);

/* The same for a folder's .env, .env.local and the like. A file that cannot be read has none. */
void wt_mask_dotenv_files(const char *folder);
