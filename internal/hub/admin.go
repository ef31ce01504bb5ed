package hub

import (
	"slices"

	"winnow/internal/analytics"
	"winnow/internal/team"
)

// This file has the routes that manage people, projects and keys. Package team checks the rights.

const inOrganization = "/api/v1/organizations/{organizationId}"

type organizationArgs struct {
	Organization string `json:"organizationId" help:"the organisation's id"`
}

type organizationWith[Body any] struct {
	organizationArgs
	Body Body `json:"body"`
}

type memberArgs struct {
	organizationArgs
	User string `json:"userId" help:"the member's id"`
}

type roleArgs struct {
	memberArgs
	Body struct {
		Role team.Role `json:"role" enum:"admin member"`
	} `json:"body"`
}

type invitation struct {
	Email string    `json:"email"`
	Role  team.Role `json:"role" enum:"admin member"`
}

type invitationArgs struct {
	organizationArgs
	ID string `json:"invitationId" help:"the invitation's id"`
}

type only[Body any] struct {
	Body Body `json:"body"`
}

type naming struct {
	Name string `json:"name"`
}

type keyArgs struct {
	ID string `json:"keyId" help:"the key's id"`
}

type projectKeyArgs struct {
	analytics.Scope
	keyArgs
}

type bindingArgs struct {
	analytics.Scope
	ID string `json:"bindingId" help:"the binding's id"`
}

type items[T any] struct {
	Items []T `json:"items"`
}

func listed[T any](rows []T, err error) (items[T], error) { return items[T]{orEmpty(rows)}, err }

func adminRoutes() []route { return slices.Concat(peopleRoutes(), projectRoutes(), keyRoutes()) }

func peopleRoutes() []route {
	return []route{
		on("GET /api/v1/organizations", "listOrganizations", team.Read, "List the user's organisations", func(c *call, _ struct{}) (items[team.Organization], error) {
			return listed(c.Team.Organizations(c.ctx, c.actor))
		}),
		on("POST /api/v1/organizations", "addOrganization", team.Admin, "Make an organisation", func(c *call, a only[naming]) (*team.Organization, error) {
			return c.Team.AddOrganization(c.ctx, c.actor, a.Body.Name)
		}).creates(),
		on("GET "+inOrganization+"/members", "listMembers", team.Read, "List the members", func(c *call, a organizationArgs) (items[team.Member], error) {
			return listed(c.Team.Members(c.ctx, c.actor, a.Organization))
		}),
		on("PUT "+inOrganization+"/members/{userId}", "setRole", team.Admin, "Change a member's role", func(c *call, a roleArgs) (outcome, error) {
			return done, c.Team.SetRole(c.ctx, c.actor, a.Organization, a.User, a.Body.Role)
		}),
		on("DELETE "+inOrganization+"/members/{userId}", "removeMember", team.Admin, "Remove a member", func(c *call, a memberArgs) (outcome, error) {
			return done, c.Team.RemoveMember(c.ctx, c.actor, a.Organization, a.User)
		}),
		on("GET "+inOrganization+"/invitations", "listInvitations", team.Admin, "List the open invitations", func(c *call, a organizationArgs) (items[team.Link], error) {
			return listed(c.Team.Invitations(c.ctx, c.actor, a.Organization))
		}),
		on("POST "+inOrganization+"/invitations", "invite", team.Admin, "Make a link by which someone joins", func(c *call, a organizationWith[invitation]) (*team.Link, error) {
			return c.Team.Invite(c.ctx, c.actor, a.Organization, a.Body.Email, a.Body.Role)
		}).creates(),
		on("DELETE "+inOrganization+"/invitations/{invitationId}", "withdrawInvitation", team.Admin, "Withdraw an invitation", func(c *call, a invitationArgs) (outcome, error) {
			return done, c.Team.Withdraw(c.ctx, c.actor, a.Organization, a.ID)
		}),
	}
}

func projectRoutes() []route {
	return []route{
		on("POST "+inOrganization+"/projects", "addProject", team.Admin, "Make a project", func(c *call, a organizationWith[team.ProjectSettings]) (*team.Project, error) {
			return c.Team.AddProject(c.ctx, c.actor, a.Organization, a.Body)
		}).creates(),
		on("PATCH "+inProject, "changeProject", team.Admin, "Change a project's settings", func(c *call, a with[team.ProjectSettings]) (*team.Project, error) {
			return c.Team.ChangeProject(c.ctx, c.actor, a.ProjectID, a.Body)
		}),
		on("DELETE "+inProject, "deleteProject", team.Admin, "Delete a project, and all its runs", func(c *call, a analytics.Scope) (outcome, error) {
			return done, c.Team.DeleteProject(c.ctx, c.actor, a.ProjectID)
		}),
		on("GET "+inProject+"/bindings", "listBindings", team.Admin, "List the repositories whose workflows may upload", func(c *call, a analytics.Scope) (items[team.Binding], error) {
			return listed(c.Team.Bindings(c.ctx, c.actor, a.ProjectID))
		}),
		on("POST "+inProject+"/bindings", "bind", team.Admin, "Let a repository's workflows upload", func(c *call, a with[team.BindingRequest]) (*team.Binding, error) {
			return c.Team.Bind(c.ctx, c.actor, a.ProjectID, c.GitHub, a.Body)
		}).creates(),
		on("DELETE "+inProject+"/bindings/{bindingId}", "unbind", team.Admin, "Remove a binding", func(c *call, a bindingArgs) (outcome, error) {
			return done, c.Team.Unbind(c.ctx, c.actor, a.ProjectID, a.ID)
		}),
	}
}

func keyRoutes() []route {
	return []route{
		on("GET /api/v1/user/keys", "listUserKeys", team.Admin, "List the user's keys", func(c *call, _ struct{}) (items[team.Key], error) {
			return listed(c.Team.Keys(c.ctx, c.actor, ""))
		}),
		on("POST /api/v1/user/keys", "addUserKey", team.Admin, "Make a key of the user's. It is shown once", func(c *call, a only[team.KeyRequest]) (*team.Key, error) {
			return c.Team.AddKey(c.ctx, c.actor, "", a.Body)
		}).creates(),
		on("DELETE /api/v1/user/keys/{keyId}", "revokeUserKey", team.Admin, "Revoke a key of the user's", func(c *call, a keyArgs) (outcome, error) {
			return done, c.Team.RevokeKey(c.ctx, c.actor, "", a.ID)
		}),
		on("GET "+inProject+"/keys", "listProjectKeys", team.Admin, "List a project's keys", func(c *call, a analytics.Scope) (items[team.Key], error) {
			return listed(c.Team.Keys(c.ctx, c.actor, a.ProjectID))
		}),
		on("POST "+inProject+"/keys", "addProjectKey", team.Admin, "Make a key of a project's. It is shown once", func(c *call, a with[team.KeyRequest]) (*team.Key, error) {
			return c.Team.AddKey(c.ctx, c.actor, a.ProjectID, a.Body)
		}).creates(),
		on("DELETE "+inProject+"/keys/{keyId}", "revokeProjectKey", team.Admin, "Revoke a key of a project's", func(c *call, a projectKeyArgs) (outcome, error) {
			return done, c.Team.RevokeKey(c.ctx, c.actor, a.ProjectID, a.ID)
		}),
	}
}
