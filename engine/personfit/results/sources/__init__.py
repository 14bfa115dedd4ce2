"""Where the doubtful answers come from: interviewers, panels, devices, and days."""
