/** An application that uses the starter as the README says. */
package example;
